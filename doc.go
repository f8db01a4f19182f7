// Package toolbelt turns Go functions into tools that a language model can call.
//
// A tool is a function from a struct to any value. The struct's tags become the
// JSON Schema that the model sees, and every call is checked against them before
// the function runs. Whatever the function then does, the model gets one short
// answer that is safe to read.
//
// The package does not talk to a model. Your program, its SDK or its framework
// does that. If you are new here, start with the [tutorial].
//
// # The main steps
//
//  1. Make a tool with [Func]. [Methods] makes tools of a service's methods, and
//     [Dynamic] makes one from a JSON Schema.
//  2. Add the tools to a [Registry]. A mistake in a tag, a type or an option is
//     an error here, when the program starts.
//  3. Send the model what [Registry.Render] returns. Package provider has each
//     provider's format, and reads the calls out of a response.
//  4. Give the calls to [Registry.CallAll], and send the text of each [Result]
//     back to the model.
//
// # What happens to a call
//
// A slip that can mean only one thing, such as "5" for 5, is repaired. Any other
// mistake in the arguments is refused, and the model is told of every problem at
// once. Your function never gets a value that breaks its rules.
//
// The model reads an error only if [Errorf] made it or [MapError] names it. Other
// errors and panics go to your log. A long result is cut to fit, and a call
// returns at its deadline even if the function does not.
//
// # Options
//
// An [Option] goes on one tool or, as a default for all, on a registry. You can
// start with just the first line of this list.
//
//   - Say what a tool does: [ReadOnly], [Idempotent], [Destructive].
//   - Describe its input: [Enum], [Union], [Tags], [Supply].
//   - Decide whether a call runs: [Approver], [RateLimit], [VisibleIf].
//   - Control how it runs: [Timeout], [Retry], [Cache], [Background].
//   - Shape what the model reads: [ResultFields], [PageResults], [Redact].
//   - Watch the calls: [Logger], [Observe], [Use].
//
// [tutorial]: https://github.com/toolbelt/toolbelt/blob/main/docs/tutorial.md
package toolbelt
