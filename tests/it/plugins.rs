//! What `install` writes for the clients that take a plugin, and for those that take only the server.
#![cfg(target_os = "linux")]

use std::fs;

use serde_json::{Value, json};

use crate::support::{BINARY, Log, World, stdout};

fn install(world: &World, tool: &str) {
    world.run(&["install", "--no-schedule", "--client", tool]);
}

#[test]
fn each_client_gets_the_server_in_its_own_file_and_shape() {
    let roo = ".config/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json";
    let places = [
        ("kilo", ".config/kilo/kilo.json", "/mcp/session-memory/command/0"),
        ("roo", roo, "/mcpServers/session-memory/command"),
        ("pi", ".pi/agent/mcp.json", "/mcpServers/session-memory/command"),
        ("qwen", ".qwen/settings.json", "/mcpServers/session-memory/command"),
        ("cline", ".cline/data/settings/cline_mcp_settings.json", "/mcpServers/session-memory/command"),
        ("vscode-copilot", ".config/Code/User/mcp.json", "/servers/session-memory/command"),
        ("antigravity", ".gemini/config/mcp_config.json", "/mcpServers/session-memory/command"),
        ("kiro", ".kiro/settings/mcp.json", "/mcpServers/session-memory/command"),
        ("zed", ".config/zed/settings.json", "/context_servers/session-memory/command"),
    ];
    for (tool, file, command) in places {
        let world = World::new();
        install(&world, tool);
        let config: Value = serde_json::from_slice(&fs::read(world.home.join(file)).unwrap()).unwrap();
        assert_eq!(config.pointer(command), Some(&json!(BINARY)), "{tool}");
        world.run(&["uninstall", "--client", tool]);
        assert!(!world.home.join(file).exists(), "{tool}");
    }
}

/// Each script plays its tool: given the `plugin` and a `cwd`, it prints the system prompt.
#[test]
#[ignore = "needs Node; .ci/browser runs it"]
fn in_node_each_plugin_adds_the_context_to_the_system_prompt() {
    let kilo = "const hooks = await plugin.server({ directory: cwd }), system = [];
        await hooks['experimental.chat.system.transform']({ sessionID: 's' }, { system });
        console.log(system[0]);";
    let pi = "const handlers = {}, sessionManager = { getSessionId: () => 's' };
        plugin({ on: (event, handler) => { handlers[event] = handler; } });
        console.log((await handlers.before_agent_start({ systemPrompt: '' }, { cwd, sessionManager })).systemPrompt);";
    let cline = "plugin.setup({ registerRule: (rule) => rule.content().then(console.log) }, { cwd });";
    let world = World::new();
    let shop = world.repository("shop");
    world.save(&Log::claude(1, &shop).prompt("Add paging to the orders.").reply("Paging is in."));
    let hosts = [
        ("kilo", ".config/kilo/plugins", kilo),
        ("pi", ".pi/agent/extensions", pi),
        ("cline", ".cline/plugins", cline),
    ];
    for (tool, folder, script) in hosts {
        install(&world, tool);
        // Node takes only this extension for a module.
        world.write("plugin.mjs", fs::read(world.home.join(folder).join("session-memory.js")).unwrap());
        let host = format!("import plugin from './plugin.mjs';\nconst cwd = {};\n{script}", json!(shop));
        let prompt = stdout(world.program("node").arg(world.write("host.mjs", host)));
        assert!(prompt.contains("Add paging to the orders"), "{tool}: {prompt}");
    }
}
