//! Measuring several contenders so that the machine's moods touch them all alike.

use std::time::{Duration, Instant};

use peers::Sample;

use crate::Result;

const LEAST_ROUNDS: usize = 5;
const TIME_FOR_MORE_ROUNDS: Duration = Duration::from_secs(4);

/// Counts rounds: a few, and more while they are cheap.
pub fn rounds() -> impl Iterator<Item = usize> {
    let start = Instant::now();
    (0..).take_while(move |&round| round < LEAST_ROUNDS || start.elapsed() < TIME_FOR_MORE_ROUNDS)
}

/// Each named contender's least cost over interleaved rounds, if `run` gives it any samples.
///
/// # Errors
/// If any two samples differ in their checksums.
pub fn race<const N: usize>(
    title: &str,
    names: [&str; N],
    run: impl Fn(usize) -> Vec<Sample>,
) -> Result<[Option<f64>; N]> {
    let mut least = [None::<f64>; N];
    let mut reference = None;
    for round in rounds() {
        // The order rotates, so that no contender always goes first.
        for contender in (0..N).map(|turn| (round + turn) % N) {
            let name = names[contender];
            for Sample { cost, checksum } in run(contender) {
                let (other, expected) = *reference.get_or_insert((name, checksum));
                if checksum != expected {
                    let problem =
                        format!("{name} has {checksum:x?}, but {other} has {expected:x?}");
                    return Err(format!("the results of \"{title}\" differ: {problem}").into());
                }
                least[contender] = Some(least[contender].map_or(cost, |least| least.min(cost)));
            }
        }
    }
    Ok(least)
}

#[cfg(test)]
mod tests {
    use peers::checksum::Checksum;

    use super::*;

    fn sample(cost: f64, result: f32) -> Sample {
        Sample { cost, checksum: Checksum::of([result]) }
    }

    #[test]
    fn each_contender_keeps_its_least_cost() {
        let samples = [vec![sample(3.0, 1.0), sample(2.0, 1.0), sample(4.0, 1.0)], vec![]];
        let least = race("row", ["a", "b"], |contender| samples[contender].clone());
        assert_eq!(least.unwrap(), [Some(2.0), None]);
    }

    #[test]
    fn one_differing_bit_fails_the_race() {
        let error = race("row", ["a", "b"], |contender| vec![sample(1.0, [0.0, -0.0][contender])]);
        assert!(error.unwrap_err().to_string().contains("\"row\" differ: b has"));
    }
}
