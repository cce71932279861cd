//! The server as an editor meets it.

use serde_json::{Value, json};

use crate::command::Sandbox;
use crate::lsp_client::{Client, applied, covered};

const MAIN: &str = "my £ game/src/main.bas";
const SCROLL: &str = "my £ game/src/scroll.asm";
const MANIFEST: &str = "my £ game/tsdev.toml";

fn game() -> (Sandbox, Client) {
    let sandbox = Sandbox::new();
    let manifest =
        "[project]\n[basic]\nmain = \"src/main.bas\"\n[[code]]\nsource = \"src/scroll.asm\"\n";
    sandbox
        .write(MANIFEST, manifest)
        .write(MAIN, "PRINT USR @scroll\n")
        .write(SCROLL, "scroll: ret\n");
    let client = Client::start(&sandbox, "lsp --stdio");
    (sandbox, client)
}

/// Each as its file's name and the first line of its message.
fn messages(client: &mut Client) -> Vec<String> {
    let line = |(name, it): (String, Value)| {
        format!(
            "{}: {}",
            name.rsplit('/').next().unwrap(),
            it["message"].as_str().unwrap().lines().next().unwrap()
        )
    };
    client.diagnostics().into_iter().map(line).collect()
}

#[test]
fn a_connection_starts_and_ends_as_the_protocol_says() {
    let sandbox = Sandbox::new();
    let mut client = Client::connect(&sandbox, "lsp");
    assert_eq!(client.request("textDocument/hover", json!({}))["error"]["code"], -32002);
    let result = client.ask("initialize", json!({"capabilities": {}}));
    serde_json::from_value::<lsp_types::InitializeResult>(result).unwrap();
    assert_eq!(client.request("textDocument/moniker", json!({}))["error"]["code"], -32601);
    assert_eq!(client.request("textDocument/hover", json!({}))["error"]["code"], -32602);
    client.notify("textDocument/didOpen", json!(7));
    assert_eq!(client.ask("textDocument/foldingRange", client.file("unknown.bas")), Value::Null);
    client.ask("shutdown", Value::Null);
    assert_eq!(client.request("workspace/symbol", json!({"query": ""}))["error"]["code"], -32600);
    assert_eq!(client.exit(), 0);
    assert_eq!(Client::start(&sandbox, "lsp").exit(), 1);

    let mut client = Client::start(&sandbox, "lsp");
    client.send_raw("nonsense\n");
    assert_eq!(client.child.wait().unwrap().code(), Some(1));
    assert!(client.log().contains("cannot talk to the editor"), "{}", client.log());
}

#[test]
fn unsaved_text_has_the_diagnostics_that_check_would_give_it() {
    let (sandbox, mut client) = game();
    client.open(SCROLL);
    assert_eq!(messages(&mut client), [""; 0]);
    client.replace(SCROLL, "scroll: ret", "scrol: sub a,b\n ld q");
    let shown = client.diagnostics();

    sandbox.write(SCROLL, &client.texts[SCROLL]);
    let mut check = sandbox.command("check --message-format json");
    let checked = Sandbox::finish(check.arg(sandbox.path(MANIFEST))).err;
    let checked: Vec<Value> =
        checked.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((shown.len(), checked.len()), (4, 4));
    for ((name, shown), checked) in shown.iter().zip(checked) {
        let hints = checked["hints"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| format!("\nhelp: {}", it.as_str().unwrap()));
        assert_eq!(
            shown["message"],
            checked["message"].as_str().unwrap().to_owned() + &hints.collect::<String>()
        );
        assert_eq!(sandbox.path(name), std::path::Path::new(checked["file"].as_str().unwrap()));
        assert_eq!(shown["range"]["start"]["line"].as_u64().unwrap() + 1, checked["line"]);
        assert_eq!(shown["code"], checked["name"]);
    }
    client.close(SCROLL);
    assert_eq!(messages(&mut client), [""; 0]);
}

#[test]
fn positions_are_right_after_wide_characters_and_with_any_line_ending() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, "lsp --model zx81");
    client.open_with("a.bas", "@top:\r\nPRINT\u{A0}\"£▀🮏\";@top;@tpo\r\n");
    client.replace("a.bas", "\";", "🮎\";");
    let text = client.texts["a.bas"].clone();
    assert_eq!(covered(&text, &client.diagnostics()[0].1["range"]), "@tpo");

    let mut rename = client.at("a.bas", "top;");
    assert_eq!(covered(&text, &client.ask("textDocument/prepareRename", rename.clone())), "top");
    rename["newName"] = json!("go");
    let edits = &client.ask("textDocument/rename", rename)["changes"][client.uri("a.bas")];
    assert_eq!(applied(&text, edits), "@go:\r\nPRINT\u{A0}\"£▀🮏🮎\";@go;@tpo\r\n");

    let tokens = client.ask("textDocument/semanticTokens/full", client.file("a.bas"));
    let numbers: Vec<u64> = serde_json::from_value(tokens["data"].clone()).unwrap();
    let places: Vec<_> = numbers.chunks(5).map(|token| (token[0], token[1], token[2])).collect();
    assert_eq!(
        places,
        [(0, 1, 3), (1, 0, 5), (0, 6, 1), (0, 1, 6), (0, 6, 1), (0, 3, 3), (0, 5, 3)]
    );
}

#[test]
fn a_change_on_the_disk_is_noticed_unasked() {
    let (sandbox, mut client) = game();
    client.open(MAIN);
    assert_eq!(client.await_diagnostics(MAIN), 0);
    sandbox.write(SCROLL, "other: ret\n");
    assert!(
        client.receive()["params"]["diagnostics"][0]["message"]
            .as_str()
            .unwrap()
            .contains("`scroll`")
    );
    std::fs::remove_file(sandbox.path(SCROLL)).unwrap();
    assert!(messages(&mut client)[1].starts_with("tsdev.toml: cannot read"));
}

#[test]
fn a_manifest_that_is_being_typed_takes_nothing_away() {
    let (_sandbox, mut client) = game();
    client.open(MAIN);
    client.open(MANIFEST);
    client.replace(MANIFEST, "[basic]", "[basic]\nnot");
    let shown = messages(&mut client);
    assert!(shown.len() == 1 && shown[0].starts_with("tsdev.toml"), "{shown:?}");
    let found = client.ask("textDocument/definition", client.at(MAIN, "scroll"));
    assert_eq!(found[0]["uri"], client.uri(SCROLL));
    let offered = client.ask("textDocument/completion", client.at(MANIFEST, "\nmain"));
    assert_eq!(offered["items"][0]["label"], "notation");
}

#[test]
fn a_lone_file_is_a_part_of_any_open_file_that_includes_it() {
    let sandbox = Sandbox::new();
    sandbox.write("z.asm", "top: nop\n include \"a.asm\"\n").write("a.asm", " jp top\n");
    let mut client = Client::start(&sandbox, "lsp");
    client.open("a.asm");
    assert_eq!(messages(&mut client), ["a.asm: `top` is not defined"]);
    client.open("z.asm");
    assert_eq!(messages(&mut client), [""; 0]);
    client.close("z.asm");
    assert_eq!(messages(&mut client).len(), 1);
}

#[test]
fn text_that_was_never_saved_is_served() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, "lsp");
    let document = json!({"uri": "untitled:Untitled-1", "languageId": "tsdev-basic", "version": 1, "text": "PRNT"});
    client.notify("textDocument/didOpen", json!({"textDocument": document}));
    let published = &client.receive()["params"];
    assert_eq!(
        (&published["uri"], published["diagnostics"].as_array().unwrap().len()),
        (&document["uri"], 1)
    );
}

#[test]
fn actions_formatting_and_the_memory_left_are_served() {
    let (sandbox, mut client) = game();
    client.open_with(MAIN, "1 print USR @scrol\n");
    let mut request = client.file(MAIN);
    request["range"] = client.diagnostics()[0].1["range"].clone();
    request["context"] = json!({"diagnostics": []});
    let actions = client.ask("textDocument/codeAction", request.clone());
    let mended = applied(&client.texts[MAIN], &actions[0]["edit"]["changes"][client.uri(MAIN)]);
    assert_eq!(client.ask("tsdev/project", client.file(MAIN))["free"], Value::Null);
    client.replace(MAIN, &client.texts[MAIN].clone(), &mended);

    let actions = client.ask("textDocument/codeAction", request);
    assert_eq!(
        applied(&mended, &actions[0]["edit"]["changes"][client.uri(MAIN)]),
        "10 print USR @scroll\n"
    );
    assert_eq!(
        applied(&mended, &client.ask("textDocument/formatting", client.file(MAIN))),
        "1 PRINT USR @scroll\n"
    );
    let project = client.ask("tsdev/project", client.file(MAIN));
    sandbox.write(MAIN, mended);
    let built = Sandbox::finish(sandbox.command("build").arg(sandbox.path(MANIFEST))).out;
    assert!(
        built
            .contains(&format!("TS2068: {} bytes used, {} free", project["used"], project["free"])),
        "{built}"
    );
}

#[test]
fn a_file_over_the_limits_says_so() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, "lsp");
    client.open_with("a.asm", &format!("top: jp tpo\n;{}", " ".repeat(8 << 20)));
    assert_eq!(messages(&mut client), ["a.asm: `tpo` is not defined"]);
    let refused = client.request("textDocument/formatting", client.file("a.asm"));
    assert_eq!(refused["error"]["message"], "it is over 8 MB");
    client.edit("a.asm", 20..20, &" ".repeat(24 << 20));
    assert!(messages(&mut client)[0].ends_with("it is over 32 MB"));
}
