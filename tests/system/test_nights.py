"""The demo's nights, on PostgreSQL. `make demo` plays them on SQLite."""

from demo import nights
from tests.support.stories import postgres_only

pytestmark = postgres_only


def test_a_good_night_wakes_the_model_twice(tmp_path, database_url):
    with nights.system(tmp_path, database_url) as system:
        night = nights.good(system)

    assert night.wake_ups == [["task.matched"], ["task.selected"]]


def test_after_a_bad_night_the_agent_reads_the_warning_first(tmp_path, database_url):
    with nights.system(tmp_path, database_url) as system:
        night = nights.bad(system)

    assert night.wake_ups[-1] == ["task.deadline_warning", "task.message"]
