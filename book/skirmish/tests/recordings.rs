//! `play --record`, `trace`, and `desync` on a real session of two processes.

use std::net::{SocketAddr, UdpSocket};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use ggrs::{
    DesyncDetection, GgrsEvent, GgrsRequest, Message, NonBlockingSocket, PlayerType,
    PredictRepeatLast, SessionBuilder, SessionState,
};
use skirmish::actors::Health;
use skirmish::game::Game;
use skirmish::systems::{self, Match, STEPS_PER_SECOND, Screen};
use vixen_ecs::prelude::*;
use vixen_scene::Recording;

/// Whether it succeeds, and all that it prints.
fn skirmish(folder: &Path, arguments: &str) -> (bool, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_skirmish"));
    let output = command.current_dir(folder).args(arguments.split(' ')).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn a_recorded_match_tells_who_has_changed_a_field() {
    let folder = tempfile::tempdir().unwrap();
    let says = |arguments: &str, succeeds: bool, text: &str| {
        let (has_succeeded, output) = skirmish(folder.path(), arguments);
        assert!(has_succeeded == succeeds && output.contains(text), "{arguments}: {output}");
    };
    says("play --frames 20 --record a.rec", true, "recorded 21 frames");
    says("play --frames 30 --record b.rec", true, "recorded 31 frames");
    says("desync a.rec b.rec", true, "they agree in the 21 frames");
    says("trace a.rec resources Match.frame", true, "19 -> 20");
    says("trace a.rec Gate Transform.position.x", true, "in all of frames 0 to 20");
    says("trace a.rec Gate Transform.positon", false, "position");
    says("trace a.rec Gaet Transform", false, "no entity has the id");
    says("trace a.rec 9999v1 Transform", false, "has no `Transform`");
    says("trace out/saved.ron Gate Transform", false, "this is no recording");
    says("play --record out/saved.ron", false, "would be lost");
}

struct Netcode;

impl ggrs::Config for Netcode {
    type Input = bool;
    type InputPredictor = PredictRepeatLast;
    type State = Snapshot;
    type Address = SocketAddr;
}

/// ggrs's own socket listens on every interface.
struct Loopback(UdpSocket);

impl NonBlockingSocket<SocketAddr> for Loopback {
    fn send_to(&mut self, message: &Message, address: &SocketAddr) {
        _ = self.0.send_to(&serde_json::to_vec(message).unwrap(), address);
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let mut messages = Vec::new();
        let mut buffer = [0; 8192];
        while let Ok((length, sender)) = self.0.recv_from(&mut buffer) {
            messages
                .extend(serde_json::from_slice(&buffer[..length]).map(|message| (sender, message)));
        }
        messages
    }
}

const FAULTY_FRAME: u64 = 40;
const MOST_POLLS: usize = 60_000;
const HOST: &str = "SKIRMISH_HOST";

/// Plays until `is_over`, which is told whether ggrs has reported a desync.
fn play(
    socket: UdpSocket,
    other: SocketAddr,
    is_guest: bool,
    is_over: impl Fn(bool) -> bool,
) -> Recording {
    socket.set_nonblocking(true).unwrap();
    let own = usize::from(is_guest);
    let mut session = SessionBuilder::<Netcode>::new()
        .with_desync_detection_mode(DesyncDetection::On { interval: 10 })
        .with_disconnect_timeout(Duration::from_secs(60))
        .add_player(PlayerType::Local, own)
        .and_then(|builder| builder.add_player(PlayerType::Remote(other), 1 - own))
        .and_then(|builder| builder.start_p2p_session(Loopback(socket)))
        .unwrap();
    let drift = move |mut bots: Query<&mut Health>, state: Res<Match>| {
        if is_guest && state.frame == FAULTY_FRAME {
            let health = bots.iter_mut().next().unwrap();
            health.current = f32::from_bits(health.current.to_bits() ^ 1);
        }
    };
    let mut schedule = systems::frame().add_system(drift.named("drift"));
    let mut game = Game::new(&skirmish::assets::courtyard());
    game.world.insert_resource(Screen::Battle);
    let mut recording = Recording::new(64 << 20);
    let mut has_desynced = false;
    for _ in 0..MOST_POLLS {
        session.poll_remote_clients();
        has_desynced |=
            session.events().any(|event| matches!(event, GgrsEvent::DesyncDetected { .. }));
        if is_over(has_desynced) {
            return recording;
        }
        thread::sleep(Duration::from_millis(1));
        if session.current_state() != SessionState::Running {
            continue;
        }
        // The input changes often, so that predictions fail and frames are run again.
        session.add_local_input(own, session.current_frame() % 7 < 3).unwrap();
        for request in session.advance_frame().unwrap() {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => cell.save(
                    frame,
                    Some(game.world.snapshot()),
                    Some(game.world.checksum().into()),
                ),
                GgrsRequest::LoadGameState { cell, .. } => {
                    game.world.restore(&cell.data().unwrap())
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    game.time().advance(Duration::from_secs(1) / STEPS_PER_SECOND);
                    let state = game.world.resource_mut::<Match>().unwrap();
                    state.holds_fire = inputs[0].0 && inputs[1].0;
                    let frame = state.frame + 1;
                    recording.run(frame, &mut schedule, &mut game.world).unwrap();
                }
            }
        }
    }
    panic!("the session has not ended");
}

/// The test starts itself again as the guest, which finds the host's address in its environment.
#[test]
fn after_a_desync_of_one_bit_the_two_recordings_name_the_system() {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    if let Ok(host) = env::var(HOST) {
        let host = host.parse().unwrap();
        socket.send_to(b"hello", host).unwrap();
        let recording = play(socket, host, true, |_| Path::new("host.rec").exists());
        return fs::write("guest.rec", recording.to_bytes().unwrap()).unwrap();
    }

    let folder = tempfile::tempdir().unwrap();
    let mut guest = Command::new(env::current_exe().unwrap())
        .args(["--exact", "after_a_desync_of_one_bit_the_two_recordings_name_the_system"])
        .env(HOST, socket.local_addr().unwrap().to_string())
        .current_dir(folder.path())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let (_, address) = socket.recv_from(&mut [0; 8192]).unwrap();
    let recording = play(socket, address, false, |has_desynced| has_desynced);
    fs::write(folder.path().join("host.rec"), recording.to_bytes().unwrap()).unwrap();
    assert!(guest.wait().unwrap().success());

    let (agree, output) = skirmish(folder.path(), "desync host.rec guest.rec");
    assert!(!agree && output.starts_with("frame 40, drift: entity "), "{output}");
    assert!(output.contains("`Health.current` is "), "{output}");
}
