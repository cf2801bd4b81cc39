//! Estimating how many tokens a text takes, without knowing which model will read it.

/// Estimates the tokens in a text, erring on the high side.
///
/// An English letter or a space counts as a quarter of a token, and any other ASCII character as
/// three quarters. All else counts as half a token for each byte. Tokenisers split ids, digits and
/// other scripts much more finely than English words.
pub fn estimate_tokens(text: &str) -> usize {
    let quarters = text.chars().map(|c| match c {
        'a'..='z' | 'A'..='Z' | ' ' => 1,
        _ if c.is_ascii() => 3,
        _ => 2 * c.len_utf8(),
    });
    quarters.sum::<usize>().div_ceil(4)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str, expected: usize) {
        assert_eq!(estimate_tokens(text), expected, "{text}");
    }

    #[test]
    fn four_english_letters_are_one_token() {
        check("", 0);
        check("word", 1);
        check("words", 2);
    }

    #[test]
    fn digits_and_other_scripts_cost_more() {
        check("2025", 3);
        check("мама", 4);
        check("東京", 3);
    }
}
