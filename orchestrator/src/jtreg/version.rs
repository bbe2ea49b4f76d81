//! jtreg's version numbers, as `requiredVersion` has them: `4.2 b14` of old, and `7.3.1+1` since.

use std::fmt;
use std::str::FromStr;

use super::NumberError;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    /// Without trailing zeros, so that 8 and 8.0 are equal.
    pub numbers: Vec<u32>,
    pub build: u32,
}

impl Version {
    /// The newest release whose rules stressctl follows.
    pub fn implemented() -> Version {
        Version { numbers: vec![8, 2, 1], build: 1 }
    }

    /// The release that brought `${name}` in actions.
    pub fn with_variables() -> Version {
        Version { numbers: vec![4, 2], build: 14 }
    }
}

impl FromStr for Version {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Version, NumberError> {
        let mistake = |_| NumberError::Version(text.to_owned());
        let (release, build) = text.split_once(['+', 'b']).unwrap_or((text, "0"));
        let mut numbers: Vec<u32> =
            release.trim_end().split('.').map(str::parse).collect::<Result<_, _>>().map_err(mistake)?;
        while numbers.len() > 1 && numbers.ends_with(&[0]) {
            numbers.pop();
        }
        Ok(Version { numbers, build: build.parse().map_err(mistake)? })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let numbers: Vec<_> = self.numbers.iter().map(u32::to_string).collect();
        write!(f, "{}+{}", numbers.join("."), self.build)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_spellings_are_in_one_order() {
        let ascending = ["4.1 b08", "4.2 b08", "4.2 b14", "6+1", "7.3.1+1", "7.10+1", "8+1", "8.0+2", "8.2.1+1", "10"];
        let versions: Vec<Version> = ascending.iter().map(|text| text.parse().unwrap()).collect();
        assert!(versions.is_sorted_by(|earlier, later| earlier < later));
        assert_eq!(versions[7].to_string(), "8+2");
        assert!("eight".parse::<Version>().is_err());
    }
}
