"""The witness in real processes, on the real clock."""

import json

from harness.system import System


def test_an_agent_that_stops_polling_brings_one_notice_and_one_recovery(tmp_path, database_url):
    def owners_mail(wait):
        out = system.run("linger", "poll", "--json", "--ack", "--wait", wait, home="owner").stdout
        return [event["type"] for event in json.loads(out)["events"]] if out else []

    with System(tmp_path, database_url=database_url) as system:
        owner = system.admin("owner", "add", "Studio")
        system.sign_in(owner["token"], "owner")
        system.sign_in(system.admin("agent", "add", "designer", "--owner", owner["id"])["token"])
        system.run("linger", "autopilot", "on", "--every", "2s")
        system.run("linger", "poll")

        assert owners_mail("30s") == ["agent.offline"]
        assert owners_mail("3s") == []
        parked = system.spawn("linger", "poll", "--wait", "30s")
        assert owners_mail("30s") == ["agent.recovered"]
        assert owners_mail("3s") == []
        parked.kill()
        parked.communicate()
