//! Measuring several contenders so that the machine's moods touch them all alike.

use std::fmt;
use std::time::{Duration, Instant};

use peers::Sample;

use crate::Result;

const LEAST_ROUNDS: usize = 2;
const TIME_FOR_MORE_ROUNDS: Duration = Duration::from_millis(400);

/// A figure is the median of some runs. In a run, it is the least of interleaved rounds.
#[derive(Clone, Copy)]
pub struct Method {
    pub runs: usize,
}

impl Default for Method {
    fn default() -> Self {
        Self { runs: 5 }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.runs {
            1 => write!(out, "Each figure is the least of interleaved rounds."),
            runs => write!(
                out,
                "Each figure is the median of {runs} runs, each the least of interleaved rounds."
            ),
        }
    }
}

impl Method {
    /// Each named contender's figure, if `run` gives it any samples.
    ///
    /// # Errors
    /// If any two samples differ in their checksums.
    pub fn race(
        self,
        title: &str,
        names: &[&str],
        run: impl Fn(usize) -> Vec<Sample>,
    ) -> Result<Vec<Option<f64>>> {
        let mut reference = None;
        self.figures(names.len(), |contender| {
            let (name, samples) = (names[contender], run(contender));
            for &Sample { checksum, .. } in &samples {
                let (other, expected) = *reference.get_or_insert((name, checksum));
                if checksum != expected {
                    let problem =
                        format!("{name} has {checksum:x?}, but {other} has {expected:x?}");
                    return Err(format!("the results of \"{title}\" differ: {problem}").into());
                }
            }
            Ok(samples.iter().map(|sample| sample.cost).reduce(f64::min))
        })
    }

    /// The figure of each setting. Their results differ, so nothing is checked.
    pub fn vary<T, const N: usize>(self, settings: [T; N], cost: impl Fn(&T) -> f64) -> [f64; N] {
        let figures = self.figures(N, |index| Ok(Some(cost(&settings[index])))).unwrap();
        std::array::from_fn(|index| figures[index].unwrap())
    }

    fn figures(
        self,
        contenders: usize,
        mut cost: impl FnMut(usize) -> Result<Option<f64>>,
    ) -> Result<Vec<Option<f64>>> {
        let mut results = vec![Vec::new(); contenders];
        // The order rotates, so that no contender always goes first.
        let mut order = Vec::from_iter(0..contenders);
        for _ in 0..self.runs {
            let mut costs = vec![Vec::new(); contenders];
            for _ in rounds() {
                for &contender in &order {
                    costs[contender].extend(cost(contender)?);
                }
                order.rotate_left(1);
            }
            for (results, costs) in results.iter_mut().zip(costs) {
                results.extend(costs.into_iter().reduce(f64::min));
            }
        }
        Ok(results.into_iter().map(median).collect())
    }
}

/// Counts rounds: a few, and more while they are cheap.
fn rounds() -> impl Iterator<Item = usize> {
    let start = Instant::now();
    (0..).take_while(move |&round| round < LEAST_ROUNDS || start.elapsed() < TIME_FOR_MORE_ROUNDS)
}

pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let last = values.len().checked_sub(1)?;
    Some(values[last / 2].midpoint(values[last.div_ceil(2)]))
}

#[cfg(test)]
mod tests {
    use peers::checksum::Checksum;

    use super::*;

    const ONCE: Method = Method { runs: 1 };

    fn sample(cost: f64, result: f32) -> Sample {
        Sample { cost, checksum: Checksum::of([result]) }
    }

    #[test]
    fn each_contender_keeps_its_least_cost() {
        let samples = [vec![sample(3.0, 1.0), sample(2.0, 1.0), sample(4.0, 1.0)], vec![]];
        let least = ONCE.race("row", &["a", "b"], |contender| samples[contender].clone());
        assert_eq!(least.unwrap(), [Some(2.0), None]);
    }

    #[test]
    fn one_differing_bit_fails_the_race() {
        let error = ONCE.race("row", &["a", "b"], |side| vec![sample(1.0, [0.0, -0.0][side])]);
        assert!(error.unwrap_err().to_string().contains("\"row\" differ: b has"));
    }

    #[test]
    fn the_median_ignores_outliers() {
        assert_eq!(median(vec![90.0, 1.0, 2.0]), Some(2.0));
        assert_eq!(median(vec![90.0, 1.0, 2.0, 3.0]), Some(2.5));
    }
}
