package calc

import (
	"context"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/toolbelt/toolbelt"
)

var (
	symbols = strings.NewReplacer("**", "^", "×", "*", "·", "*", "÷", "/", "−", "-", "π", "pi",
		"≤", "<=", "≥", ">=", "≠", "!=", "<>", "!=", "===", "==", "\ufeff", "")

	superscripts = regexp.MustCompile(`⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+`)
	tokenPattern = regexp.MustCompile(`0x[\da-f]+(?:_[\da-f]+)*|0b[01]+(?:_[01]+)*|0o[0-7]+(?:_[0-7]+)*|` +
		`(?:\d+(?:_\d+)*\.?(?:\d+(?:_\d+)*)?|\.\d+)(?:e[+-]?\d+)?|(?:(?:math|np|numpy|statistics)\.)?[a-z][a-z0-9]*|//|<<|>>|[<>=!]=|\S`)
	// A programmer who writes 0xff ^ 3 means exclusive or.
	basePrefix = regexp.MustCompile(`(?i)\b0[xbo][\da-f]`)
	// Or it is the factorial of 5, compared with 120.
	factorialOrUnequal = regexp.MustCompile(`[\d)]!=[ =]`)
	// No argument starts with 0 and a digit, and a list that has spaces after its commas has them after all.
	groupedDigits = regexp.MustCompile(`\d,0\d|\d,\d{3}\b.*, |, .*\d,\d{3}\b`)
	percentOrMod  = regexp.MustCompile(` % ?[+-][\d.(]`)

	errComma = toolbelt.Errorf("a comma only separates a function's arguments: write numbers as 1234.5, with no thousands separator and a point for decimals")
)

// A parser evaluates as it reads. From loosest to tightest, the levels are
// chain, bits, sum, product, signed, power, postfix and operand.
type parser struct {
	machine
	ctx    context.Context
	tokens []string
}

// A chain is one term, or several with a comparison between each two, as in 1 < 2 <= 3.
type chain struct {
	terms     []number
	relations []string
}

func evaluate(ctx context.Context, expression string, digits int) (chain, error) {
	if basePrefix.MatchString(expression) && strings.Contains(expression, "^") {
		return chain{}, toolbelt.Errorf("beside a hexadecimal or binary number, ^ could be a power or exclusive or: write ** for a power")
	}
	expression = strings.Join(strings.Fields(symbols.Replace(strings.ToLower(expression))), " ")
	expression = superscripts.ReplaceAllStringFunc(expression, func(raised string) string {
		return "^" + symbols.Replace(norm.NFKC.String(raised)) + " "
	})
	expression = strings.Trim(expression, "= ")
	if groupedDigits.MatchString(expression) {
		return chain{}, errComma
	}
	if percentOrMod.MatchString(expression) {
		return chain{}, toolbelt.Errorf("%% before a sign could be a percentage or a remainder: write 10%% - 3 or 10 mod -3")
	}
	if factorialOrUnequal.MatchString(expression) {
		return chain{}, toolbelt.Errorf("!= could follow a factorial: write 5! == 120 or 5 != 120")
	}
	p := &parser{machine{digits}, ctx, tokenPattern.FindAllString(expression, -1)}
	return p.chain()
}

func (p *parser) chain() (chain, error) {
	var c chain
	for {
		x, err := p.term()
		if err != nil {
			return chain{}, err
		}
		c.terms = append(c.terms, x)
		relation := p.peek(0)
		if relation == "" {
			return c, nil
		}
		if relations[relation] == nil {
			return chain{}, p.unexpected("an operator such as *")
		}
		p.accept(relation)
		c.relations = append(c.relations, relation)
	}
}

func (p *parser) peek(ahead int) string {
	if ahead >= len(p.tokens) {
		return ""
	}
	return p.tokens[ahead]
}

func (p *parser) accept(token string) bool {
	found := p.peek(0) == token
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *parser) unexpected(want string) error {
	switch token := p.peek(0); token {
	case "":
		return toolbelt.Errorf("expected %s, but the expression ends", want)
	case ",":
		return errComma
	default:
		return toolbelt.Errorf("expected %s, but found %q; only arithmetic on plain numbers is possible", want, token)
	}
}

// apply runs an operation and keeps its result within the limits.
func (p *parser) apply(op operation, args ...number) (number, error) {
	if err := p.ctx.Err(); err != nil {
		return number{}, err
	}
	x, err := op(p.machine, args)
	if err != nil {
		return number{}, err
	}
	for _, arg := range args {
		x.rounded = x.rounded || arg.rounded
	}
	return p.bound(x)
}

func (p *parser) sum() (number, error) {
	x, err := p.product()
	for err == nil && (p.peek(0) == "+" || p.peek(0) == "-") {
		sign := p.peek(0)
		p.accept(sign)
		var y number
		y, err = p.product()
		if err != nil {
			break
		}
		if sign == "-" {
			y.Rat = neg(y.Rat)
		}
		if y.percent && !x.percent && x.Cmp(one) != 0 {
			return number{}, toolbelt.Errorf("x %[1]s 10%% has two readings: write x * (1 %[1]s 10%%) to change x by a percentage, or x %[1]s 0.1", sign)
		}
		percent := x.percent && y.percent
		x, err = p.apply(total, x, y)
		x.percent = percent
	}
	return x, err
}

func (p *parser) product() (number, error) {
	x, err := p.signed()
	for err == nil {
		var op operation
		switch {
		case p.accept("*"), x.percent && p.accept("of"):
			op = multiply
		case p.accept("/"):
			op = divide
		case p.accept("//"):
			op = floorDivide
		case p.accept("mod"), p.accept("%"):
			op = modulo
		default:
			return x, nil
		}
		var y number
		y, err = p.signed()
		if err == nil {
			x, err = p.apply(op, x, y)
		}
	}
	return x, err
}

func (p *parser) signed() (number, error) {
	if p.accept("+") {
		return p.signed()
	}
	if !p.accept("-") {
		return p.power()
	}
	x, err := p.signed()
	if err == nil {
		x.Rat = neg(x.Rat)
	}
	return x, err
}

func (p *parser) power() (number, error) {
	x, err := p.postfix()
	if err != nil || !p.accept("^") {
		return x, err
	}
	y, err := p.signed()
	if err != nil {
		return y, err
	}
	return p.apply(power, x, y)
}

func (p *parser) postfix() (number, error) {
	x, err := p.operand()
	if err == nil && p.accept("!") {
		x, err = p.apply(factorial, x)
	}
	if err == nil && !startsOperand(p.peek(1)) && p.accept("%") {
		x, err = p.apply(divide, x, number{Rat: integer(100)})
		x.percent = true
	}
	return x, err
}

func startsOperand(token string) bool {
	if token == "of" || token == "mod" {
		return false
	}
	return token == "(" || isNumber(token) || isName(token)
}

func isNumber(token string) bool {
	token = strings.TrimPrefix(token, ".")
	return token != "" && '0' <= token[0] && token[0] <= '9'
}

func isName(token string) bool { return token != "" && 'a' <= token[0] && token[0] <= 'z' }

func (p *parser) operand() (number, error) {
	switch token := p.peek(0); {
	case p.accept("("):
		x, err := p.term()
		if err == nil && !p.accept(")") {
			err = p.unexpected(`")" or an operator`)
		}
		return x, err
	case p.accept("√"):
		x, err := p.operand()
		if err != nil {
			return x, err
		}
		return p.apply(functions["sqrt"].run, x)
	case token == "[":
		return number{}, toolbelt.Errorf("a list can only be a function's argument, as in sum([1, 2]); group with round brackets")
	case unqualified(token) == "pi" && p.accept(token):
		return approximate(p.pi()), nil
	case unqualified(token) == "tau" && p.accept(token):
		return approximate(mul(integer(2), p.pi())), nil
	case unqualified(token) == "e" && p.accept(token):
		return p.exp(one)
	case isNumber(token) && p.accept(token):
		return p.literal(token)
	case isName(token) && p.accept(token):
		return p.call(token)
	}
	return number{}, p.unexpected("a number")
}

func (p *parser) literal(token string) (number, error) {
	token = strings.ReplaceAll(token, "_", "")
	if _, exponent, found := strings.Cut(token, "e"); found && !strings.HasPrefix(token, "0x") {
		if n, err := strconv.Atoi(exponent); err != nil || n > maxExponent || n < -maxExponent {
			return number{}, errRange
		}
	}
	x, _ := new(big.Rat).SetString(token) // tokenPattern admits only numbers
	return p.bound(number{Rat: x})
}

func (p *parser) call(name string) (number, error) {
	logIsNatural := name == "math.log"
	name = canonical(name)
	if name == "std" || name == "stddev" || name == "sd" || name == "var" {
		return number{}, toolbelt.Errorf("%s has two readings: write stdev or variance for a sample, pstdev or pvariance for a whole population", name)
	}
	f, known := functions[name]
	if !known {
		return number{}, toolbelt.Errorf("unknown name %q; there are no variables or units, and the names are pi, e, %s", name, functionNames())
	}
	if !p.accept("(") {
		return number{}, p.unexpected(`"(" after ` + name)
	}
	args, err := p.arguments(")", f.most == anyNumber)
	if err != nil {
		return number{}, err
	}
	if logIsNatural && len(args) == 1 {
		f = functions["ln"]
	}
	if len(args) < f.least || len(args) > f.most {
		return number{}, toolbelt.Errorf("wrong number of arguments: write %s%s", name, f.usage)
	}
	return p.apply(f.run, args...)
}

// arguments reads values up to closer. If takesList, they may instead be one list.
func (p *parser) arguments(closer string, takesList bool) ([]number, error) {
	if takesList && p.accept("[") {
		list, err := p.arguments("]", false)
		// In Python a second argument would be a start value or an axis.
		if err == nil && !p.accept(closer) {
			err = toolbelt.Errorf("a list must be the function's only argument")
		}
		return list, err
	}
	var args []number
	for {
		x, err := p.term()
		if err != nil {
			return nil, err
		}
		args = append(args, x)
		hasComma := p.accept(",")
		if p.accept(closer) {
			return args, nil
		}
		if !hasComma {
			return nil, p.unexpected(strconv.Quote(closer) + " or an operator")
		}
	}
}
