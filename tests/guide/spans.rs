//! The guide's trace, as Perfetto would read it.

use std::error::Error;

use serde_json::Value;
use vixen_ecs::prelude::*;

#[test]
fn a_trace_has_one_span_for_each_schedule_system_and_queue() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("trace.json");
    let mut world = World::new();
    let mut schedule = Schedule::new()
        .add_system((|mut commands: Commands| _ = commands.spawn(())).named("sow"))
        .add_system((|| ()).named("skipped").run_if(|| false))
        .add_system((|world: &mut World| world.clear()).named("reap"));
    // ANCHOR: trace
    use tracing_chrome::ChromeLayerBuilder;
    use tracing_subscriber::layer::SubscriberExt;

    let (layer, file) = ChromeLayerBuilder::new().file(&path).include_args(true).build();
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(layer))?;
    schedule.run(&mut world)?;
    drop(file); // This finishes it.
    // ANCHOR_END: trace

    let events: Vec<Value> = serde_json::from_slice(&std::fs::read(path)?)?;
    let spans = |phase: &str| {
        let name = |event: &Value| format!("{} {}", event["name"], event["args"]["name"]);
        let all = events.iter().filter(|event| event["ph"] == phase);
        Vec::from_iter(all.map(|event| name(event).replace('"', "")))
    };
    assert_eq!(spans("B"), ["schedule null", "system sow", "commands sow", "system reap"]);
    assert_eq!(spans("E"), ["system sow", "commands sow", "system reap", "schedule null"]);
    Ok(())
}
