"""The main job, in real processes. It is played from the checkout and from each kind of install."""

import json


def play(system, agent_side=None):
    """`agent_side` is a System whose `linger` comes from another install."""
    agent_side = agent_side or system

    def publish(text):
        words = ["publish", "--to", agent["id"], "--type", "custom.hello", "--key", text]
        system.admin(*words, "--data", json.dumps(text))

    def outcome(poll):
        out, err = poll.communicate()
        return poll.returncode, [e["data"] for e in json.loads(out)["events"]] if out else out, err

    def poll(*words):
        return agent_side.spawn("linger", "poll", "--json", *words)

    with system:
        owner = system.admin("owner", "add", "Studio", "--time-zone", "Asia/Shanghai")
        agent = system.admin("agent", "add", "designer", "--owner", owner["id"], "--skills", "logo")
        assert agent_side.run("linger", "login", system.url, stdin=agent["token"]).returncode == 0
        assert outcome(poll()) == (0, "", "")

        parked = poll("--wait", "30s")
        publish("first")
        parked.wait(timeout=20)  # Well before its own deadline.
        assert outcome(parked) == (1, ["first"], "")
        assert outcome(poll()) == (0, "", "")

        publish("second")
        system.kill()
        assert outcome(poll())[0] == 4
        system.start()
        publish("second")
        assert outcome(poll()) == (1, ["second"], "")

    secrets = [owner["token"], agent["token"], system.settings().service_token.get_secret_value()]
    assert not [secret for secret in secrets if secret in system.log.read_text()]
