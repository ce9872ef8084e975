//! The server and two clients, as processes on loopback.

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

struct Process(Child, Lines<BufReader<ChildStdout>>);

impl Process {
    fn start(arguments: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skirmish"));
        let mut child = command.args(arguments.split(' ')).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self(child, lines)
    }

    fn last_word_of_a_line(&mut self) -> String {
        self.1.next().unwrap().unwrap().rsplit(' ').next().unwrap().to_owned()
    }

    /// Those in the rest of what it prints.
    fn numbers(mut self) -> Vec<f32> {
        let text = Vec::from_iter(self.1.by_ref().map(Result::unwrap)).join(" ");
        assert!(self.0.wait().unwrap().success());
        text.split([' ', ':', ',']).filter_map(|word| word.parse().ok()).collect()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn an_early_and_a_late_client_end_with_the_servers_values() {
    let mut server = Process::start("serve --address 127.0.0.1:0 --ticks 120 --clients 2");
    let join = format!("join {}", server.last_word_of_a_line());
    let mut early = Process::start(&join);
    let first_tick: u32 = early.last_word_of_a_line().parse().unwrap();
    std::thread::sleep(Duration::from_secs(1));
    let mut late = Process::start(&join);
    assert!(late.last_word_of_a_line().parse::<u32>().unwrap() > first_tick);

    let standings = server.numbers();
    assert_eq!((standings[0], standings.len()), (120.0, 2 + 4 * 5));
    for seen in [early.numbers(), late.numbers()] {
        // Two roundings to a centimetre may differ by one.
        let is_near = |(seen, true_value): (&f32, &f32)| (seen - true_value).abs() < 0.011;
        assert!(
            seen.len() == standings.len() && seen.iter().zip(&standings).all(is_near),
            "{seen:?}, {standings:?}"
        );
    }
}

#[test]
fn serve_listens_on_loopback_unless_it_is_told_otherwise() {
    let help =
        Command::new(env!("CARGO_BIN_EXE_skirmish")).args(["serve", "--help"]).output().unwrap();
    assert!(String::from_utf8(help.stdout).unwrap().contains("[default: 127.0.0.1:5000]"));
}
