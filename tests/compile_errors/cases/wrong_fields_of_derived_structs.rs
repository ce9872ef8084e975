use vixen_ecs::prelude::*;

#[derive(Bundle)]
struct Ship {
    root: SceneRoot,
    speed: f32,
}

#[derive(SystemParam)]
struct Settings<'w> {
    volume: Res<'w, f32>,
    speed: f32,
}

#[derive(SystemParam)]
struct Roots<'w>(Query<'w, &'w SceneRoot>);

fn main() {}
