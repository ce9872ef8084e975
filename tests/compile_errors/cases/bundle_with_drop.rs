use vixen_ecs::prelude::*;

#[derive(Bundle)]
struct Level(SceneRoot);

impl Drop for Level {
    fn drop(&mut self) {}
}

fn main() {}
