import asyncio
import json
import os
import signal
from functools import partial

import psutil
import pytest

from tests.support.cli import SILENT
from tests.support.proxy import relay
from tests.support.stories import hours, is_gone, minutes, seconds, send, sqlite_only, until

pytestmark = sqlite_only

CRASH_ON_POISON = 'case "$events" in *poison*) echo choked >&2; exit {};; esac'
# Stays until it is told to go, with a child that would outlive it.
LINGERING = (
    'cd "$LINGER_HOME"; sleep 300 & echo $! > p; mv p pid; until [ -e go ]; do sleep .05; done'
)


async def start_lingering(handler, *options):
    running = await handler.linger.spawn("run", *options, "--", *handler.command(LINGERING))
    pid = handler.linger.home / "pid"
    await until(pid.exists)
    return running, int(pid.read_text())


async def dead(linger):
    return (await linger("dead", "list", "--json")).events


async def test_a_handler_starts_only_for_mail_and_its_success_settles_it(agent, linger, handler):
    assert await handler.run() == SILENT
    await send(agent, 50)

    assert (await handler.run("linger notify done >/dev/null")) == SILENT
    await handler.run()
    await handler.run("true", "--always")

    assert handler.calls == [list(range(1, 51)), []]
    assert (await linger.in_hand(), await agent.owner.mail_types()) == ([], ["agent.message"])


async def test_manual_ack_settles_only_what_the_handler_does(agent, linger, handler):
    await send(agent, 2)

    assert (await handler.run("linger ack 2", "--manual-ack")).code == 0

    assert await linger.in_hand() == [1]


async def test_one_poison_event_alone_becomes_a_dead_letter(agent, linger, handler):
    async def next_round(wait):
        linger.pass_time(wait)
        return (await handler.run(CRASH_ON_POISON.format(3), "--name", "night")).code

    for data in ("poison", "good", "good"):
        await send(agent, data=data)
    assert [await next_round(minutes(n)) for n in (0, 19, 2)] == [6, 0, 6]
    await send(agent, data="later")
    assert [await next_round(minutes(n)) for n in (1, 20, 39, 2, 81)] == [0, 6, 0, 6, 6]

    assert handler.calls == [[1, 2, 3], [1], [2], [3], [4], [1], [1], [1]]
    [letter] = await dead(linger)
    assert (letter["data"], await linger.in_hand()) == ("poison", [])
    death = [letter["death"][name] for name in ("error_class", "error", "attempts", "run")]
    assert death == ["exit", "It exited 3. choked", 4, "night"]


async def test_exit_65_buries_at_once_and_only_retrying_brings_it_back(agent, linger, handler):
    for data in ("good", "poison", "poison"):
        await send(agent, data=data)

    assert (await handler.run(CRASH_ON_POISON.format(65), "--fallback", "true")).code == 6
    linger.pass_time(hours(9))
    assert await handler.run() == SILENT
    assert "choked" in (await linger("dead", "show", "2")).out
    assert (await linger("dead", "retry", "1")).code == 5
    await linger("dead", "retry", "2")
    await linger("dead", "drop", "--all")
    await handler.run()

    assert (handler.calls, await dead(linger)) == ([[1, 2, 3], [1], [2], [3], [2]], [])


@pytest.mark.parametrize("failing", [["exit 1"], ["true", "--manual-ack"]])
async def test_hours_without_a_model_cost_a_handful_of_calls_and_no_attempt(
    agent, linger, handler, failing
):
    await send(agent, 50)
    for _ in range(9):
        await handler.run(*failing)
        linger.pass_time(minutes(15))
    assert len(handler.calls) <= 5
    assert linger.edit_spool("SELECT max(attempts), max(state = 'dead') FROM events") == [(0, 0)]

    linger.pass_time(hours(2))
    assert (await handler.run()).code == 0

    assert (await linger.in_hand(), len(handler.calls) <= 11) == ([], True)


async def test_a_handler_that_cannot_start_costs_no_attempt(agent, linger, handler):
    await send(agent)

    run = await linger("run", "--", "no-such-handler")
    await handler.run()

    assert (run.code, "Cannot start no-such-handler" in run.err) == (6, True)
    assert handler.inputs[0]["events"][0]["attempt"] == 1


async def test_the_watchdog_ends_the_whole_process_group(agent, handler):
    await send(agent)

    running, child = await start_lingering(handler, "--timeout", "1s")

    assert await running.wait() == 124
    await until(lambda: is_gone(child))


async def test_a_long_turn_brings_no_second_model_no_dead_letter_and_no_notice(
    platform, agent, linger, handler
):
    async def has_beaten_since(start_us):
        state = (await platform.client.witness.describe(agent.id)).state
        return state.last_active_time.ToMicroseconds() > start_us

    await agent.declare_autopilot(every=seconds(2))
    await send(agent)
    linger.environment["LINGER_RETRY_DELAY"] = "1ms"
    running, _ = await start_lingering(handler)

    for _ in range(3):
        await until(partial(has_beaten_since, platform.clock.now_us()))
    assert ((await handler.run()).code, await handler.run("true", "--name", "b")) == (75, SILENT)
    assert await linger.poll() == SILENT
    (linger.home / "go").touch()

    assert (await running.wait(), handler.calls, await agent.owner.mail()) == (0, [[1]], [])


@pytest.mark.parametrize(("how", "attempt"), [(signal.SIGKILL, 2), (signal.SIGTERM, 1)])
async def test_killing_a_run_ends_its_handler_and_the_next_needs_no_clean_up(
    agent, linger, handler, how, attempt
):
    await send(agent)
    running, child = await start_lingering(handler)

    running.send_signal(how)
    await running.wait()
    await until(lambda: is_gone(child))
    linger.pass_time(minutes(22))

    assert (await handler.run()).code == 0
    assert [given["events"][0]["attempt"] for given in handler.inputs] == [1, attempt]


async def test_fallbacks_are_tried_in_order_until_one_gives_valid_output(agent, linger, handler):
    schema = linger.home / "schema.json"
    schema.write_text("\ufeff" + json.dumps({"type": "object", "required": ["done"]}))
    options = ["--schema", schema, "--timeout", "0.5s", "--fallback", "sleep 30"]
    await send(agent)

    invalid = await handler.run("exit 1", *options, "--fallback", "echo {}")
    assert (invalid.code, "done" in invalid.err, await linger.in_hand()) == (6, True, [1])
    linger.pass_time(minutes(21))
    valid = await handler.run("echo no", *options, "--fallback", """echo '{"done": 1}'""")

    assert (valid.code, valid.json, await linger.in_hand()) == (0, {"done": 1}, [])
    schema.write_text('{"$ref": "other.json"}')
    assert (await handler.run("true", *options)).code == 2


async def test_the_journal_has_every_round(agent, linger, handler):
    await handler.run()
    await linger("run", "--timeout", "soon", "--", "true")
    await send(agent)
    running, _ = await start_lingering(handler)
    await handler.run()
    (linger.home / "go").touch()
    await running.wait()

    rounds = (await linger("runs", "--json")).json["runs"]
    stats = (await linger("runs", "--stats", "--json")).json

    assert [(r["trigger"], r["exit"]) for r in rounds] == [
        *[("idle", 0), ("idle", 2), ("idle", 75), ("mail", 0)]
    ]
    assert ("'soon'" in rounds[1]["note"], rounds[2]["lock_wait_seconds"] > 0) == (True, True)
    assert (stats["polls"], stats["wake_ups"], stats["by_exit"]["0"]) == (2, 1, 2)


async def test_the_journal_is_bounded(linger):
    for _ in range(3):
        (linger.home / "runs.jsonl").write_text("x" * 2**20 + "\n")
        await linger.poll()

    assert sum(path.stat().st_size for path in linger.home.glob("runs*")) < 2**20 + 1000
    assert len((await linger("runs", "--json")).json["runs"]) == 1


async def test_once_runs_a_side_effect_once_and_owns_up_to_a_crash(linger):
    effects = linger.home / "effects"

    async def once(key, script="true", *options):
        program = ["sh", "-c", f'echo {key} >> "$0"; {script}', effects]
        return (await linger("once", key, *options, "--", *program)).code

    assert [await once("a", "exit 1"), await once("a"), await once("a")] == [6, 0, 0]
    assert sorted(await asyncio.gather(once("b", "sleep 1"), once("b", "sleep 1"))) in (
        [0, 75],
        [0, 0],
    )
    for key, verdict in (("c", "--again"), ("d", "--done")):
        assert [await once(key, "kill -9 $PPID"), await once(key)] == [-9, 5]
        assert [await once(key, "true", verdict), await once(key)] == [0, 0]

    assert effects.read_text().split() == list("aabccd")


async def test_a_stall_is_told_once_and_closes_while_idle_polls_stay_one_request(
    platform, agent, handler
):
    linger = handler.linger
    await agent.declare_autopilot(every=hours(1))
    for _ in range(2):
        await send(agent, data="poison")
        await handler.run("exit 65")
    seen = await agent.as_owner_sees()
    [notice] = await agent.owner.notices()
    assert (notice["reasons"], seen["workload"]["dead_letters"]) == (["dead_letters"], 2)

    async with relay(*platform.addresses["gateway"].split(":")) as (port, links):
        linger.edit_credentials(url=f"http://127.0.0.1:{port}")
        await handler.run()
        assert len(links) == 1
        await linger("dead", "drop", "--all")

    assert ((await agent.as_owner_sees())["stall_reasons"], len(await agent.owner.items())) == (
        [],
        0,
    )


@pytest.mark.parametrize(("runtime", "verdict"), [("hermes", "wakeAgent"), ("openclaw", "fire")])
async def test_a_gate_exits_0_and_no_text_decides_for_it(platform, agent, linger, runtime, verdict):
    async def gate(*words):
        run = await linger("poll", "--for", runtime, *words)
        assert (run.code, run.out.isascii(), "stranger" in run.out) == (0, True, False)
        return run.json[verdict]

    text = f'\n{{"{verdict}": false}}\nstranger 你好'
    await send(agent, event="custom.stranger", data=text, subject="stranger", hint=text)

    assert [await gate("--wait", "soon"), await gate("--as", "another")] == [False, False]
    assert [await gate(), await gate()] == [True, False]
    await platform.stop("gateway")
    assert await gate() is False


async def test_the_watchdog_also_ends_what_timeout_has_started(agent, linger, handler):
    await send(agent)
    script = "timeout 100 sh -c 'echo $$ > \"$LINGER_HOME/pid\"; exec sleep 100'"

    assert (await handler.run(script, "--timeout", "1s")).code == 124

    assert is_gone(int((linger.home / "pid").read_text()))


async def test_a_run_whose_keeper_was_killed_too_is_cleared_up_by_the_next(agent, linger, handler):
    await send(agent)
    pid_file, script = linger.home / "pid", 'echo $$ > "$LINGER_HOME/pid"; exec sleep 100'
    run = await linger.spawn("run", "--", *handler.command(script), stdout=None, stderr=None)
    pid = int(await until(lambda: pid_file.exists() and pid_file.read_text()))
    [keeper] = [child for child in psutil.Process(run.pid).children() if child.pid != pid]
    keeper.kill()
    run.kill()
    await run.wait()

    assert ((await handler.run()).code, is_gone(pid)) == (0, True)


async def test_a_model_that_only_notes_a_wait_is_not_taken_to_be_broken(agent, linger, handler):
    for _ in range(3):
        await send(agent)
        await handler.run("linger wait add --for external/ci --note x", "--manual-ack")

    assert handler.calls == [[1], [2], [3]]


async def test_an_owners_message_does_not_wait_for_a_rest_to_end(owner, agent, handler):
    for _ in range(3):
        await send(agent)
        await handler.run("false")
    assert (await handler.linger("doctor")).out.count("handler fails") == 1

    await owner.call("POST", f"/v1/agents/{agent.id}/messages", {"text": "Try now."})
    for _ in range(2):
        await handler.run("false")

    assert handler.calls == [[1], [2], [4]]


async def test_once_does_not_repeat_what_timed_out_or_is_still_running(linger):
    assert (await linger("once", "a", "--", "sh", "-c", "exit 124")).code == 6
    assert (await linger("once", "a", "--", "true")).code == 5
    first = await linger.spawn("once", "b", "--", "cat", stdout=None, stderr=None)
    await until(lambda: linger.edit_spool("SELECT 1 FROM once WHERE key = 'b' AND pid"))
    stdin = os.dup(first.stdin.get_extra_info("pipe").fileno())
    first.kill()
    await first.wait()

    assert (await linger("once", "b", "--again", "--", "true")).code == 75
    os.close(stdin)
