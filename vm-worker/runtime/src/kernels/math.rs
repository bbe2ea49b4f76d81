//! `Math`'s elementary functions, which come from the C library: it is quicker and more exact than `StrictMath`.
//!
//! Every tier calls the same function, so a result does not change when its caller is compiled.

/// Each takes a native method's environment and class first, and looks at neither.
pub(crate) fn function(class: &str, method: &str) -> Option<usize> {
    macro_rules! unary {
        ($operation:path) => {{
            extern "C" fn function(_: usize, _: usize, value: f64) -> f64 {
                $operation(value)
            }
            function as *const ()
        }};
    }
    let function = match (class == "java/lang/Math").then_some(method)? {
        "sin" => unary!(f64::sin),
        "cos" => unary!(f64::cos),
        "tan" => unary!(f64::tan),
        "exp" => unary!(f64::exp),
        "log" => unary!(f64::ln),
        "pow" => power as *const (),
        _ => return None,
    };
    Some(function as usize)
}

extern "C" fn power(_: usize, _: usize, base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 {
        // As compiled code does where the exponent is a constant.
        base * base
    } else if base.abs() == 1.0 && !exponent.is_finite() {
        // C makes these 1.
        f64::NAN
    } else {
        base.powf(exponent)
    }
}
