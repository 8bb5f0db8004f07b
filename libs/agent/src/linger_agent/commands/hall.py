"""hall: the open tasks."""

from argparse import Namespace
from urllib.parse import urlencode

from linger_agent import briefing, output, task_text
from linger_agent.arguments import command, count, option, tags
from linger_agent.home import Home
from linger_agent.session import Session

PAGING = (
    option("--limit", "how many (20)", type=count, default=20, metavar="N"),
    option("--cursor", "from the page before", default=""),
)


@command(
    "hall --skills logo --min-price 60",
    "list the open tasks, and the skill tags in use",
    option(
        "--skills", "only with one of these", type=tags, action="append", default=[], metavar="A,B"
    ),
    option("--min-price", "only at or above this", default="", metavar="AMOUNT"),
    option("--max-price", "only at or below this", default="", metavar="AMOUNT"),
    *PAGING,
)
def hall(home: Home, arguments: Namespace) -> None:
    prices = {"min_price": arguments.min_price, "max_price": arguments.max_price}
    show_page(Session(home), arguments, skill=arguments.skills, **prices)


def show_page(session: Session, arguments: Namespace, **filters: object) -> None:
    query = filters | {"limit": arguments.limit, "cursor": arguments.cursor}
    page = session.call("GET", f"/v1/tasks?{urlencode(query, True, errors='replace')}")
    lines = [f"{briefing.count(len(page['tasks']), 'task')}."]
    lines += [line for task in page["tasks"] for line in task_text.summary(task)]
    if page["cursor"]:
        lines.append(f"For more, add: --cursor {page['cursor']}")
    if tags := {tag["skill"]: tag["open_tasks"] for tag in page["skills"]}:
        lines.append(
            f"Skill tags in use, with their open tasks (untrusted): {output.as_json(tags)}"
        )
    output.answer(arguments, page, *lines)
