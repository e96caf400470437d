//! The MCP server, spoken to as a client would.

pub mod client;
mod protocol;
mod reading;
mod recording;

use crate::support::{Log, World};

/// Two projects with a session each: the world, and the folders of the shop and the blog.
fn two_projects() -> (World, String, String) {
    let world = World::new();
    let (shop, blog) = (world.repository("shop"), world.repository("blog"));
    let login = Log::claude(1, &shop)
        .prompt("Implement OAuth login for the shop")
        .reply("I chose PKCE instead of a client secret, because the app is public.")
        .edit("src/auth.py", "pass", "return challenge()")
        .todos(&[("Add token rotation", "pending")])
        .reply("Login works. Token rotation still needs to be done.");
    world.save(&login);
    world.save(&Log::codex(2, &blog).prompt("Add a marmalade feed to the blog").reply("The marmalade feed is there."));
    (world, shop, blog)
}
