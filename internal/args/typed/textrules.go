package typed

import "strings"

// A textRule is what is known of one of validator's rules on strings.
type textRule struct {
	noun     string // completes "must be ..."
	format   string
	narrower bool // the format alone allows more than the rule does
	pattern  string

	// surelyPasses holds only for strings that validator accepts too. It spares the
	// common ones validator's regular expressions, which are most of a call's cost.
	surelyPasses func(string) bool
}

var textRules = map[string]textRule{
	"email":            {noun: "an email address", format: "email", surelyPasses: isPlainEmail},
	"url":              {noun: "a URL with a scheme", format: "uri", surelyPasses: isPlainURL},
	"uri":              {noun: `a URI with a scheme, or a path that starts with "/"`, surelyPasses: isPlainURL},
	"http_url":         {noun: "an http or https URL", format: "uri", narrower: true, surelyPasses: isPlainURL},
	"https_url":        {noun: "an https URL", format: "uri", narrower: true},
	"uuid":             {noun: "a UUID", format: "uuid", surelyPasses: isUUID},
	"uuid_rfc4122":     {noun: "a UUID", format: "uuid", surelyPasses: isUUID},
	"uuid3":            {noun: "a version 3 UUID in lower case", format: "uuid", narrower: true},
	"uuid4":            {noun: "a version 4 UUID in lower case", format: "uuid", narrower: true},
	"uuid5":            {noun: "a version 5 UUID in lower case", format: "uuid", narrower: true},
	"uuid7":            {noun: "a version 7 UUID", format: "uuid", narrower: true},
	"ipv4":             {noun: "an IPv4 address", format: "ipv4"},
	"ipv6":             {noun: "an IPv6 address", format: "ipv6"},
	"hostname":         {noun: "a host name that starts with a letter", format: "hostname", narrower: true},
	"hostname_rfc1123": {noun: "a host name", format: "hostname"},
	"fqdn":             {noun: "a full domain name", format: "hostname", narrower: true},
	"alpha":            {noun: "only the letters a-z and A-Z", pattern: "^[a-zA-Z]+$", surelyPasses: madeOf(letters)},
	"alphanum":         {noun: "only the letters a-z and A-Z and digits", pattern: "^[a-zA-Z0-9]+$", surelyPasses: madeOf(letters + digits)},
	"number":           {noun: "only digits", pattern: "^[0-9]+$", surelyPasses: madeOf(digits)},
	"numeric":          {noun: "a decimal number", pattern: `^[-+]?[0-9]+(\.[0-9]+)?$`, surelyPasses: madeOf(digits)},
	"hexadecimal":      {noun: "hexadecimal digits", pattern: "^(0[xX])?[0-9a-fA-F]+$", surelyPasses: isHex},
	"ascii":            {noun: "ASCII text", pattern: `^[\x00-\x7F]*$`},
	"printascii":       {noun: "printable ASCII text", pattern: `^[\x20-\x7E]*$`},

	"ip":                 {noun: "an IP address"},
	"cidr":               {noun: `an IP range such as "10.0.0.0/8"`},
	"mac":                {noun: "a MAC address"},
	"hostname_port":      {noun: `a host and port such as "example.com:443"`},
	"e164":               {noun: `a phone number in E.164 form, such as "+14155550100"`},
	"lowercase":          {noun: "in lower case"},
	"uppercase":          {noun: "in upper case"},
	"base64":             {noun: "base64 text"},
	"json":               {noun: "JSON text"},
	"jwt":                {noun: "a JSON Web Token"},
	"ulid":               {noun: "a ULID"},
	"semver":             {noun: `a semantic version such as "1.2.3"`},
	"cron":               {noun: "a cron expression"},
	"hexcolor":           {noun: `a colour such as "#1a2b3c"`},
	"latitude":           {noun: "a latitude from -90 to 90"},
	"longitude":          {noun: "a longitude from -180 to 180"},
	"timezone":           {noun: `an IANA time zone such as "Europe/Paris"`},
	"iso3166_1_alpha2":   {noun: `a two-letter country code such as "FR"`},
	"iso3166_1_alpha3":   {noun: `a three-letter country code such as "FRA"`},
	"iso4217":            {noun: `a currency code such as "EUR"`},
	"bcp47_language_tag": {noun: `a language tag such as "en-GB"`},
	"credit_card":        {noun: "a card number"},

	"alphaspace":      {noun: "only the letters a-z and A-Z and spaces"},
	"alphanumspace":   {noun: "only the letters a-z and A-Z, digits and spaces"},
	"alphaunicode":    {noun: "only letters, of any script"},
	"alphanumunicode": {noun: "only letters and digits, of any script"},
	"multibyte":       {noun: "text with a character that is not ASCII"},
	"boolean":         {noun: `"true" or "false"`},
	"duration":        {noun: `a duration with a unit, such as "90s" or "1h30m"`},
	"base32":          {noun: "base32 text in upper case, with padding"},
	"base64url":       {noun: "URL-safe base64 text, with padding"},
	"base64rawurl":    {noun: "URL-safe base64 text, without padding"},
	"datauri":         {noun: `a base64 data URI such as "data:text/plain;base64,aGk="`},
	"html":            {noun: "text with an HTML tag"},
	"html_encoded":    {noun: `text with an HTML entity, such as "a &amp; b"`},
	"url_encoded":     {noun: `percent-encoded text such as "a%20b"`},

	"iscolor": {noun: `a colour such as "#1a2b3c" or "rgb(26,43,60)"`},
	"rgb":     {noun: `a colour such as "rgb(26,43,60)"`},
	"rgba":    {noun: `a colour such as "rgba(26,43,60,0.5)"`},
	"hsl":     {noun: `a colour such as "hsl(210,40%,17%)"`},
	"hsla":    {noun: `a colour such as "hsla(210,40%,17%,0.5)"`},
	"cmyk":    {noun: `a colour such as "cmyk(57%,28%,0%,76%)"`},

	"md4":       {noun: "an MD4 hash: 32 hexadecimal digits in lower case"},
	"md5":       {noun: "an MD5 hash: 32 hexadecimal digits in lower case"},
	"sha256":    {noun: "a SHA-256 hash: 64 hexadecimal digits in lower case"},
	"sha384":    {noun: "a SHA-384 hash: 96 hexadecimal digits in lower case"},
	"sha512":    {noun: "a SHA-512 hash: 128 hexadecimal digits in lower case"},
	"ripemd128": {noun: "a RIPEMD-128 hash: 32 hexadecimal digits in lower case"},
	"ripemd160": {noun: "a RIPEMD-160 hash: 40 hexadecimal digits in lower case"},
	"tiger128":  {noun: "a Tiger hash: 32 hexadecimal digits in lower case"},
	"tiger160":  {noun: "a Tiger hash: 40 hexadecimal digits in lower case"},
	"tiger192":  {noun: "a Tiger hash: 48 hexadecimal digits in lower case"},

	"uuid3_rfc4122": {noun: "a version 3 UUID", format: "uuid", narrower: true},
	"uuid4_rfc4122": {noun: "a version 4 UUID", format: "uuid", narrower: true},
	"uuid5_rfc4122": {noun: "a version 5 UUID", format: "uuid", narrower: true},

	"port":              {noun: "a port from 1 to 65535"},
	"cidrv4":            {noun: `an IPv4 range by its first address, such as "10.0.0.0/8"`},
	"cidrv6":            {noun: `an IPv6 range such as "2001:db8::/32"`},
	"ip_addr":           {noun: "an IP address"},
	"ip4_addr":          {noun: "an IPv4 address"},
	"ip6_addr":          {noun: "an IPv6 address"},
	"tcp_addr":          {noun: `an IP address and port such as "192.0.2.1:443"`},
	"tcp4_addr":         {noun: `an IPv4 address and port such as "192.0.2.1:443"`},
	"tcp6_addr":         {noun: `an IPv6 address and port such as "[2001:db8::1]:443"`},
	"udp_addr":          {noun: `an IP address and port such as "192.0.2.1:53"`},
	"udp4_addr":         {noun: `an IPv4 address and port such as "192.0.2.1:53"`},
	"udp6_addr":         {noun: `an IPv6 address and port such as "[2001:db8::1]:53"`},
	"unix_addr":         {noun: "the address of a Unix socket"},
	"uds_exists":        {noun: "the path of a Unix socket that exists"},
	"hostname_label":    {noun: "one label of a host name: up to 63 letters, digits and inner hyphens"},
	"dns_rfc1035_label": {noun: "a DNS label: up to 63 lower-case letters, digits and inner hyphens, starting with a letter"},
	"origin":            {noun: `a web origin, with no path, such as "https://example.com"`},
	"urn_rfc2141":       {noun: `a URN such as "urn:isbn:0451450523"`},
	"urn_rfc8141":       {noun: `a URN such as "urn:isbn:0451450523"`},

	"file":     {noun: "the path of a file that exists"},
	"filepath": {noun: "the path of a file, which need not exist"},
	"dir":      {noun: "the path of a directory that exists"},
	"dirpath":  {noun: "the path of a directory, which must end with a separator unless it exists"},
	"image":    {noun: "the path of an image file that exists"},

	"country_code":               {noun: `a country code such as "FR"`},
	"eu_country_code":            {noun: `the code of a country in the EU, such as "FR"`},
	"iso3166_1_alpha2_eu":        {noun: `the two-letter code of a country in the EU, such as "FR"`},
	"iso3166_1_alpha3_eu":        {noun: `the three-letter code of a country in the EU, such as "FRA"`},
	"iso3166_1_alpha_numeric":    {noun: "a numeric country code such as 250"},
	"iso3166_1_alpha_numeric_eu": {noun: "the numeric code of a country in the EU, such as 250"},
	"iso3166_2":                  {noun: `a code for a part of a country, such as "US-CA"`},
	"iso4217_numeric":            {noun: "a numeric currency code such as 978"},
	"bcp47_strict_language_tag":  {noun: `a language tag such as "en-GB"`},
	"isbn":                       {noun: `an ISBN such as "9780306406157"`},
	"isbn10":                     {noun: `an ISBN of 10 digits, such as "0306406152"`},
	"isbn13":                     {noun: `an ISBN of 13 digits, such as "9780306406157"`},
	"issn":                       {noun: `an ISSN such as "0378-5955"`},
	"bic":                        {noun: `a bank's BIC such as "DEUTDEFF"`},
	"bic_iso_9362_2014":          {noun: `a bank's BIC such as "DEUTDEFF"`},
	"luhn_checksum":              {noun: "digits that end with their Luhn check digit"},
	"ssn":                        {noun: `a US social security number such as "123-45-6789"`},
	"ein":                        {noun: `a US employer identification number such as "12-3456789"`},
	"cve":                        {noun: `a CVE id such as "CVE-2021-44228"`},
	"eth_addr":                   {noun: "an Ethereum address: 0x and 40 hexadecimal digits"},
	"eth_addr_checksum":          {noun: "an Ethereum address in the letter case of its checksum"},
	"btc_addr":                   {noun: "a Bitcoin address that starts with 1 or 3"},
	"btc_addr_bech32":            {noun: "a Bitcoin address that starts with bc1"},
	"mongodb":                    {noun: "a MongoDB object id: 24 hexadecimal digits in lower case"},
	"mongodb_connection_string":  {noun: `a MongoDB connection string such as "mongodb://db.example.com:27017"`},
	"spicedb":                    {noun: "a SpiceDB id"},
}

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits  = "0123456789"
)

// madeOf returns a test for one or more of the bytes in set.
func madeOf(set string) func(string) bool {
	var allowed [256]bool
	for i := range len(set) {
		allowed[set[i]] = true
	}
	return func(s string) bool {
		for i := range len(s) {
			if !allowed[s[i]] {
				return false
			}
		}
		return s != ""
	}
}

var (
	isHex     = madeOf(digits + "abcdefABCDEF")
	isLetters = madeOf(letters)
	isLabel   = madeOf(letters + digits + "-")
	isAtom    = madeOf(letters + digits + "_+-")
	isPath    = madeOf(letters + digits + "/._~-?=&+")
)

func isUUID(s string) bool {
	return len(s) == 36 && s[8] == '-' && s[13] == '-' && s[18] == '-' && s[23] == '-' &&
		isHex(s[:8]) && isHex(s[9:13]) && isHex(s[14:18]) && isHex(s[19:23]) && isHex(s[24:])
}

func isPlainEmail(s string) bool {
	local, domain, _ := strings.Cut(s, "@")
	for more := true; more; {
		var atom string
		atom, local, more = strings.Cut(local, ".")
		if !isAtom(atom) {
			return false
		}
	}
	return isPlainDomain(domain)
}

func isPlainDomain(s string) bool {
	for labels := 0; ; labels++ {
		label, rest, more := strings.Cut(s, ".")
		if !more {
			return labels > 0 && isLetters(label)
		}
		s = rest
		if !isLabel(label) || label[0] == '-' || label[len(label)-1] == '-' {
			return false
		}
	}
}

func isPlainURL(s string) bool {
	scheme, rest, _ := strings.Cut(s, "://")
	host, path, _ := strings.Cut(rest, "/")
	isWeb := scheme == "https" || scheme == "http"
	return isWeb && isPlainDomain(host) && (path == "" || isPath(path))
}
