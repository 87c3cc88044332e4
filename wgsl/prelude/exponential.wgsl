// Exponentials, logarithms and what is made of them. Polynomials that are not
// Taylor series are minimax fits, with the error that each comment gives.

const ln2 = log(2.0);
const log2e = 1.0 / ln2;

fn exp2_f32(x: f32) -> f32 { return op_exp2(x); }
fn log2_f32(x: f32) -> f32 { return op_log2(x); }
fn exp_f32(x: f32) -> f32 { return exp2(op_pin(x) * log2e); }
fn log_f32(x: f32) -> f32 { return log2(x) * ln2; }
fn log10_f32(x: f32) -> f32 { return log2(x) * log10(2.0); }

// The quotient makes up for what rounding took from 1 + x.
fn log1p_f32(x: f32) -> f32 {
    let u = op_pin(1.0 + op_pin(x));
    let kept = u - 1.0;
    return select(log(u) * select(x / kept, 1.0, x > 1e30), x, kept == 0.0);
}

fn expm1_f32(x: f32) -> f32 {
    let tail = 1.0 / 24 + x * (1.0 / 120 + x * (1.0 / 720 + x * (1.0 / 5040)));
    return select(exp(x) - 1.0, x + x * x * (0.5 + x * (1.0 / 6 + x * tail)), abs(x) < 0.35);
}

fn pow_f32(x: f32, y: f32) -> f32 {
    let isWhole = floor(y) == y;
    if op_known(y) && isWhole && abs(y) <= 31.0 {
        return wholePower(select(x, 1.0 / x, y < 0.0), u32(abs(y)));
    }
    let size = select(exp2(y * log2(abs(x))), 1.0, y == 0.0 || x == 1.0 || (x == -1.0 && isWhole));
    let isOdd = isWhole && floor(y * 0.5) * 2.0 != y;
    let isComplex = x < 0.0 && x >= -largest && !isWhole;
    return select(select(size, flipBy(size, x), isOdd), notANumber(), isComplex);
}

fn factor(x: T, n: u32, bit: u32) -> T { return select(1.0, x, (n & bit) != 0u); }

fn wholePower(x: T, n: u32) -> T {
    let x2 = x * x;
    let x4 = x2 * x2;
    let x8 = x4 * x4;
    return factor(x, n, 1u) * factor(x2, n, 2u) * factor(x4, n, 4u) * factor(x8, n, 8u) * factor(x8 * x8, n, 16u);
}

// halfExp is finite wherever sinh and cosh are.
fn halfExp(x: f32) -> f32 { return exp2(op_pin(abs(x)) * log2e - 1.0); }

fn cosh_f32(x: f32) -> f32 { return halfExp(x) + 0.25 / halfExp(x); }

fn sinh_f32(x: f32) -> f32 {
    let s = x * x;
    let series = x + x * s * (1.0 / 6 + s * (1.0 / 120 + s * (1.0 / 5040)));
    return select(flipBy(halfExp(x) - 0.25 / halfExp(x), x), series, abs(x) < 0.5);
}

fn tanh_f32(x: f32) -> f32 {
    let s = x * x;
    let series = x + x * s * (-1.0 / 3 + s * (2.0 / 15 + s * (-17.0 / 315 + s * (62.0 / 2835))));
    let far = 1.0 - 2.0 / (exp(2.0 * min(abs(x), 20.0)) + 1.0);
    return select(flipBy(far, x), series, abs(x) < 0.3);
}

// Past 1e9 the inverse functions are log(2x), and squaring would soon overflow.

fn asinh_f32(x: f32) -> f32 {
    let a = abs(x);
    let near = a + a * a / (1.0 + sqrt(1.0 + a * a));
    return flipBy(log1p(select(near, a, a > 1e9)) + select(0.0, ln2, a > 1e9), x);
}

fn acosh_f32(x: f32) -> f32 {
    let t = op_pin(x - 1.0);
    let near = t + sqrt(t * (t + 2.0));
    return select(log1p(select(near, x, x > 1e9)) + select(0.0, ln2, x > 1e9), notANumber(), x < 1.0);
}

fn atanh_f32(x: f32) -> f32 {
    let a = abs(x);
    return flipBy(0.5 * log1p(2.0 * (a / (1.0 - a))), x);
}

fn erf_f32(x: f32) -> f32 {
    if abs(x) < 1.0 { // 1.1e-6
        let s = x * x;
        return x * (1.12837789 + s * (-0.376064142 + s * (0.112341743 + s * (-0.0254478097 + s * 0.0034940698))));
    }
    let a = min(abs(x), 4.0); // 2e-7
    let logRest = -0.0148540916 + a * (-1.57283479 + a * (-0.99926868 + a * (-0.0901175149 + a * 0.00865666368)));
    return flipBy(1.0 - exp2(logRest), x);
}

fn erfc_f32(x: f32) -> f32 {
    let a = min(abs(x), 10.4);
    let t = 2.0 / (2.0 + a); // 8e-7
    let tail = 0.298149914 + t * (-0.247859895 + t * (0.0195059007 + t * 0.0177398899));
    let scaled = t * (0.282241194 + t * (0.279194708 + t * (0.269938304 + t * (0.0810907696 + t * tail))));
    let rest = gaussian(a) * scaled;
    return select(rest, 2.0 - rest, x < 0.0);
}

// gaussian is exp(-a * a), with a square that is exact and a power of two taken out exactly.
fn gaussian(a: f32) -> f32 {
    const ln2Head = 0x1.62ep-1;
    let head = leadingHalf(a);
    let square = op_pin(head * head);
    let n = round(square * log2e);
    let reduced = op_pin(square - n * ln2Head) - n * (ln2 - ln2Head);
    return exp(-(reduced + op_pin(a - head) * (a + head))) * exp2(-n);
}
