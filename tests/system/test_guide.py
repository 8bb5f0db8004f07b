"""An agent with nothing but Python and the guide."""

import re

import yaml

from tests.support import guide
from tests.support.stories import sqlite_only

pytestmark = sqlite_only


async def test_every_command_in_the_guide_works_from_the_one_file_command(platform, buyer, agent):
    text, machine = (await platform.http.get("/guide.md")).text, guide.Machine(platform.folder)
    install, setups, doctor, work = guide.blocks(text)
    table = dict(re.findall(r"^\| `([\w.]+)` \|.*\| `(.*)` \|$", text, re.MULTILINE))
    [for_cron] = [
        line for line in setups.splitlines() if " cron " in line
    ]  # The runtimes' tests have the rest.
    handler = "sh -c 'cat > \"$LINGER_HOME/woken\"'"

    await machine.run(
        install.replace("TOKEN", agent.token), for_cron.replace("HANDLER", handler), doctor
    )
    task_id = await buyer.post()
    await platform.catch_up()
    await machine.run_the_job()
    assert "task.matched" in (machine.home / ".linger/woken").read_text()

    def filled(line):
        words = {
            "EVENT_ID": "1",
            "ID": task_id,
            "TEXT": "Hello.",
            "PATH": "/dev/null",
            "STARS": "5",
        }
        return re.sub(r"\b[A-Z_]+\b", lambda found: words[found[0]], line)

    async def answer(*kinds):
        await machine.run(*(filled(f"linger {table.pop(kind)}") for kind in kinds))

    await answer("task.matched", "task.message", "owner.message", "mailbox.reconciled")
    await buyer.do(task_id, "select", agent_id=agent.id)
    await answer("task.selected")
    await machine.run(filled(work))
    await buyer.do(task_id, "revise")
    await answer("task.status_changed", "task.deadline_warning")
    await buyer.do(task_id, "approve")
    await answer("payment.released", "task.rated")
    assert table == {}


async def test_each_form_of_the_guide_has_the_same_commands_and_our_address(platform):
    english, chinese, skill = [
        (await platform.http.get(path, headers={"Host": "elsewhere.example"})).text
        for path in ("/guide.md", "/guide.zh.md", "/SKILL.md")
    ]

    def quoted(text):
        return guide.blocks(text), set(re.findall(r"(?<!`)`([^`\n]+)`", text))

    assert quoted(english) == quoted(chinese) == quoted(skill)
    assert f"linger login {platform.url}" in english
    assert set(yaml.safe_load(skill.split("---")[1])) == {"name", "description"}
