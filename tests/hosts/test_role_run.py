"""`ipet role run` with the real hosts, with nothing installed in them and the pet closed."""

import json
import tomllib

from rig.hosts import Call, claude, codex, pi
from rig.waiting import wait_until

PROMPT = '--help is "text", as is $(touch x).\n你是斑马。'


def write_role(lab, model):
    header = f"description: d\ntools: Read, grep\nmodel: {model}\nthinking: low"
    lab.write("ipet/roles/zebra.md", f"---\n{header}\n---\n{PROMPT}")


def test_claude_takes_all_four_and_a_plain_start_has_none(lab):
    claude.set_up(lab)
    write_role(lab, "anthropic/claude-sonnet-4-6")
    lab.model.script(Call("Bash", {"command": "touch x"}))
    lab.ipet("role", "run", "zebra", "--", "claude", "-p", "Hello", "--allowedTools", "Bash")
    body = lab.model.turns[0].body
    assert body["system"][-1]["text"].endswith(PROMPT)
    assert [tool["name"] for tool in body["tools"]] == ["Grep", "Read"]
    assert (body["model"], body["output_config"]["effort"]) == ("claude-sonnet-4-6", "low")
    assert lab.model.heard("No such tool available: Bash")
    assert not (lab.project / "x").exists()

    lab.run("claude", "-p", "Again")
    plain = lab.model.heard("Again")
    assert "斑马" not in plain.text
    assert "Bash" in [tool["name"] for tool in plain.body["tools"]]
    assert plain.body["model"] != body["model"]
    assert plain.body["output_config"]["effort"] != "low"

    own = ("--append-system-prompt", "Be brief.")
    lab.ipet("role", "run", "zebra", "--", "claude", "-p", *own, "--continue", "Resumed")
    assert lab.model.heard("Resumed").body["system"][-1]["text"].endswith(f"{PROMPT}\n\nBe brief.")


def test_pi_takes_all_four_and_a_plain_start_has_none(lab):
    pi.set_up(lab)
    models = json.loads((lab.home / ".pi/agent/models.json").read_text())
    models["providers"]["mock"]["models"].append({"id": "striped", "reasoning": True})
    lab.write(".pi/agent/models.json", models)
    write_role(lab, "mock/striped")
    lab.model.script(Call("bash", {"command": "touch x"}))
    lab.ipet("role", "run", "zebra", "--", "pi", "-p", "Hello")
    body = lab.model.turns[0].body
    system = body["messages"][0]["content"]
    assert system.startswith(f"{PROMPT}\n\n<environment_context>\nYou are")
    assert system.endswith("</environment_context>")
    assert [tool["function"]["name"] for tool in body["tools"]] == ["read", "grep"]
    assert (body["model"], body["reasoning_effort"]) == ("striped", "low")
    assert lab.model.heard("Tool bash not found")
    assert not (lab.project / "x").exists()

    lab.run("pi", "-p", "Again")
    plain = lab.model.heard("Again")
    assert "斑马" not in plain.text
    assert "bash" in [tool["function"]["name"] for tool in plain.body["tools"]]
    assert (plain.body["model"], plain.body.get("reasoning_effort")) == ("scripted", None)


def test_codex_gets_both_prompts_and_keeps_the_trust_given_under_a_role(lab):
    codex.set_up(lab)
    config = lab.home / ".codex/config.toml"
    untrusting = config.read_text().partition("[projects")[0]
    config.write_text(f'developer_instructions = "Never push."\n{untrusting}')
    lab.write("ipet/roles/zebra.md", f"---\ndescription: d\n---\n{PROMPT}")
    lab.ipet("role", "run", "zebra", "--", "codex", "exec", "Hello")
    assert json.dumps(f"{PROMPT}\n\nNever push.")[1:-1] in json.dumps(lab.model.turns[0].body)

    tui = lab.tui("ipet", "role", "run", "zebra", "--", "codex")
    tui.wait_for("rust")
    wait_until(lambda: tui.keys("Enter") or tui.shows("for shortcuts"), "the folder's trust")
    tui.keys("C-d")
    wait_until(lambda: not list(config.parent.glob("ipet-role-*")), "Codex to end")
    saved = tomllib.loads(config.read_text())
    assert saved["projects"][str(lab.project)]["trust_level"] == "trusted"
    assert saved["developer_instructions"] == "Never push."
