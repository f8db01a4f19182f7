-- Version 1 of the table, in SQLite. Every later release must open it, so never rewrite this file.
CREATE TABLE `toolbelt_records` (
	record_key TEXT NOT NULL,
	part INTEGER NOT NULL,
	expires_at INTEGER NOT NULL,
	revision INTEGER NOT NULL DEFAULT 0,
	digest BLOB,
	content BLOB,
	PRIMARY KEY (record_key, part)
);
CREATE INDEX `toolbelt_records_expiry` ON `toolbelt_records` (expires_at);

-- expires_at is in Unix nanoseconds, and digest is the SHA-256 of the whole value.
INSERT INTO `toolbelt_records` VALUES
	('short', 0, 9000000000000000000, 3, X'cd42404d52ad55ccfa9aca4adc828aa5800ad9d385a0671fbcbf724118320619', CAST('value' AS BLOB)),
	('parts', 0, 9000000000000000000, 0, X'c2c920effc5a5a423da1886ddc272497f78183496a1aac506d9742750d4749ac', CAST('head, ' AS BLOB)),
	('parts', 1, 9000000000000000000, 0, X'c2c920effc5a5a423da1886ddc272497f78183496a1aac506d9742750d4749ac', CAST('tail' AS BLOB)),
	('expired', 0, 1700000000000000000, 0, X'cd42404d52ad55ccfa9aca4adc828aa5800ad9d385a0671fbcbf724118320619', CAST('value' AS BLOB)),
	('empty bucket', 0, 9000000000000000000, 0, NULL, NULL);
