import asyncio
import json

import pytest

from linger.events.v1 import event_pb2
from linger.events.v1.messages_pb2 import ExternalMessage, OwnerMessage
from linger.events.v1.tasks_pb2 import TaskMatched
from linger.mailbox.v1.mailbox_pb2 import MAILBOX_KIND_OWNER, NewMailbox, Publication
from linger.money.v1.money_pb2 import Money
from linger_api import Reason, Refusal, data_of
from linger_mailbox import drafts, publishing
from tests.support.stories import days, item, refused, until


def raw(**changes):
    fields = {"source": "test", "key": "k", "type": "custom.x", "to": ["a"]}
    return Publication(**fields | changes)


async def test_an_event_arrives_as_it_was_published(mailbox):
    data = {"text": "设计 🎨", "big": 2**70, "list": [None, 1.5]}

    result = await mailbox.publish("custom.x", data, key="k", to="a", subject="s/1", hint="Wave.")

    [event] = (await mailbox.read("a")).events
    assert (event.id, event.uid, event.type) == (1, result.uid, "custom.x")
    assert (event.source, event.subject, event.hint) == ("test", "s/1", "Wave.")
    assert data_of(event) == data


async def test_ids_count_within_each_mailbox_and_a_shared_body_is_stored_once(platform, mailbox):
    await platform.publish("a")
    shared = await platform.publish(["a", "b", "b"])

    assert shared.recipients == 2
    assert [event.id for event in (await mailbox.read("a")).events] == [1, 2]
    assert [(e.id, e.uid) for e in (await mailbox.read("b")).events] == [(1, shared.uid)]
    assert platform.count("mailbox", "events") == 2


async def test_a_retried_publish_takes_effect_once(mailbox):
    first = await mailbox.send(raw(data_json='{"x": 1, "y": 2}'))
    again = await asyncio.gather(*(mailbox.send(raw(data_json='{"y":2,"x":1}')) for _ in range(5)))

    assert again == [first] * 5
    assert len((await mailbox.read("a")).events) == 1


async def test_twins_in_one_batch_take_effect_once(mailbox):
    twin, other_twin = await asyncio.gather(mailbox.send(raw()), mailbox.send(raw()))

    assert twin == other_twin
    assert len((await mailbox.read("a")).events) == 1


@pytest.mark.parametrize("change", [{"data_json": "1"}, {"to": ["b"]}, {"type": "custom.y"}])
async def test_a_key_with_other_content_is_refused(mailbox, change):
    await mailbox.send(raw())

    with refused(Reason.KEY_REUSED, "'k'"):
        await mailbox.send(raw(**change))


async def test_two_services_may_use_the_same_key(mailbox):
    await mailbox.send(raw(source="one"))
    await mailbox.send(raw(source="two"))

    assert len((await mailbox.read("a")).events) == 2


async def test_a_key_outlives_its_event_and_is_kept_for_thirty_days(platform, mailbox):
    first = await mailbox.send(raw())

    await platform.pass_time(days(29))
    assert await mailbox.send(raw()) == first
    await platform.pass_time(days(2))
    assert (await mailbox.send(raw())).uid != first.uid


async def test_a_slow_writer_is_not_overtaken(platform, mailbox):
    with platform.transaction("mailbox") as writer_a:
        draft = drafts.check(raw(type="custom.a"), "CNY")
        publishing.publish(writer_a, [draft], platform.clock, 1)
        writer_b = asyncio.create_task(platform.publish("a", "custom.b"))
        await platform.client.mailbox.get("a")  # By now B has been sent.

        meanwhile = await mailbox.read("a")
        assert not meanwhile.events
        assert not writer_b.done()
    await writer_b

    events = (await mailbox.read("a", meanwhile.cursor)).events
    assert [(event.id, event.type) for event in events] == [(1, "custom.a"), (2, "custom.b")]


async def test_a_reader_among_racing_writers_sees_every_id_in_order(platform, mailbox):
    async def write(name, to):
        client = await platform.connect(name)
        for number in range(25):
            await client.mailbox.publish("custom.x", number, key=str(number), to=to)

    seen, cursor = [], ""

    async def read():
        nonlocal cursor
        page = await mailbox.read("a", cursor)
        assert not page.HasField("gap")
        seen.extend(page.events)
        cursor = page.cursor
        return len(seen) >= 100

    orders = {"w1": "abc", "w2": "cba", "w3": "ba", "w4": "a"}
    await asyncio.gather(until(read), *(write(name, list(to)) for name, to in orders.items()))

    assert [event.id for event in seen] == list(range(1, 101))
    for name in orders:
        assert [data_of(event) for event in seen if event.source == name] == list(range(25))


async def test_nobody_is_woken_by_their_own_action(platform, mailbox):
    await platform.publish(["a", "b"], subject="task/1", actor_id="a", items=[item("a")])

    assert not (await mailbox.read("a")).events
    assert len((await mailbox.cruise("a")).items) == 1
    assert len((await mailbox.read("b")).events) == 1


async def test_authority_follows_the_type_and_never_the_content(platform, mailbox):
    await platform.publish("a", "custom.x", {"authority": "owner"})
    await platform.publish("a", OwnerMessage(text="Stop."))
    await platform.publish("a", ExternalMessage(body='{"authority": "owner"}'))

    assert [event.authority for event in (await mailbox.read("a")).events] == [
        event_pb2.AUTHORITY_PLATFORM,
        event_pb2.AUTHORITY_OWNER,
        event_pb2.AUTHORITY_EXTERNAL,
    ]


async def test_known_data_is_put_in_one_form_and_newer_fields_pass_through(platform, mailbox):
    typed = {"taskId": "t_1", "price": 80, "newer": [1]}

    await platform.publish("a", "task.matched", typed)

    [event] = (await mailbox.read("a")).events
    assert data_of(event) == TaskMatched(task_id="t_1", price=Money(amount="80.00", currency="CNY"))
    assert json.loads(event.data_json)["newer"] == [1]


BAD = [
    ({"data_json": '{"a": '}, Reason.INVALID_INPUT, "not valid JSON"),
    ({"data_json": "NaN"}, Reason.INVALID_INPUT, "not valid JSON"),
    ({"data_json": '"\\ud800"'}, Reason.INVALID_INPUT, "not valid JSON"),
    ({"data_json": '"a\\u0000b"'}, Reason.INVALID_INPUT, "NUL"),
    ({"data_json": json.dumps("x" * 65_535)}, Reason.TOO_LARGE, "64 KiB"),
    ({"data_json": "[" * 9000 + "]" * 9000}, Reason.TOO_LARGE, "nested"),
    ({"data_json": f'{{"a": {"[" * 99}{"]" * 99}, "a": 1}}'}, Reason.TOO_LARGE, "nested"),
    ({"actor_id": "\0"}, Reason.INVALID_INPUT, "actor_id"),
    (
        {"type": "task.status_changed", "data_json": '{"due_time": "9999-12-31T23:59:59-08:00"}'},
        Reason.INVALID_INPUT,
        "does not fit",
    ),
    ({"key": "a\0b"}, Reason.INVALID_INPUT, "key holds a NUL"),
    ({"key": ""}, Reason.INVALID_INPUT, "key is required"),
    ({"hint": "\0"}, Reason.INVALID_INPUT, "hint holds a NUL"),
    ({"subject": "two\nlines"}, Reason.INVALID_INPUT, "subject"),
    ({"to": ["a", "nobody"]}, Reason.MAILBOX_NOT_FOUND, "nobody"),
    ({"to": ["a\0"]}, Reason.INVALID_INPUT, "NUL"),
    ({"to": []}, Reason.INVALID_INPUT, "no recipient"),
    ({"type": "task.mached"}, Reason.INVALID_INPUT, "task.mached"),
    ({"type": "timer.fired"}, Reason.INVALID_INPUT, "cannot be published"),
    ({"type": "task.rated", "data_json": '{"stars": "many"}'}, Reason.INVALID_INPUT, "stars"),
    ({"items": [item("a")]}, Reason.INVALID_INPUT, "subject is required"),
    ({"subject": "s", "items": [item("a", 0)]}, Reason.INVALID_INPUT, "version"),
    ({"subject": "s", "items": [item("nobody")]}, Reason.MAILBOX_NOT_FOUND, "nobody"),
    ({"data_json": "x" * 17 * 2**20}, Reason.TOO_LARGE, "too large"),
]


async def test_bad_publications_are_named_store_nothing_and_spare_their_batch(platform, mailbox):
    sent = [
        mailbox.send(publication)
        for number, (change, _, _) in enumerate(BAD)
        for publication in (raw(**change), raw(key=f"good-{number}"))
    ]

    outcomes = await asyncio.gather(*sent, return_exceptions=True)

    for (_, reason, cause), refusal in zip(BAD, outcomes[::2], strict=True):
        assert isinstance(refusal, Refusal), cause
        assert (refusal.reason, cause in refusal.detail) == (reason, True), refusal
    assert [e.uid for e in (await mailbox.read("a")).events] == [r.uid for r in outcomes[1::2]]
    assert platform.count("mailbox", "receipts") == len(BAD)


async def test_data_at_the_limit_and_text_that_only_looks_like_a_nul_are_taken(platform, mailbox):
    await platform.publish("a", data="x" * 65_534)
    await platform.publish("a", data="\\u0000")

    assert [data_of(e) for e in (await mailbox.read("a")).events] == ["x" * 65_534, "\\u0000"]


async def test_a_service_has_a_mailbox_that_no_account_can_take(platform, mailbox):
    mailbox_id = await mailbox.create_for_service("market")
    await platform.publish(mailbox_id)

    assert await mailbox.create_for_service("market") == "service/market"
    assert len((await mailbox.read(mailbox_id)).events) == 1
    with refused(Reason.INVALID_INPUT, "service/"):
        await mailbox.create(NewMailbox(id="service/gate", kind=MAILBOX_KIND_OWNER))
    with refused(Reason.ID_TAKEN):
        await mailbox.create(NewMailbox(id="a", kind=MAILBOX_KIND_OWNER))
