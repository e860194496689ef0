import copy
import json
import random

import pytest

from memvault.agents.setup.json_text import rewrite


def random_value(rng, depth=0):
    kind = rng.randrange(5 if depth < 3 else 3)
    if kind == 3:
        return [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    if kind == 4:
        return random_object(rng, depth + 1)
    return rng.choice([None, 7, 2.5, "", 'a "b", ]}', "记忆\n"])


def random_object(rng, depth=0):
    return {rng.choice(["a", "b", "c:", "键", "}"]): random_value(rng, depth) for _ in range(rng.randrange(4))}


def random_layout(rng, value):
    text = json.dumps(value, indent=rng.choice([None, 1, 4, "\t"]), ensure_ascii=rng.random() < 0.5)
    return rng.choice(["", "\n"]) + text.replace("\n", rng.choice(["\n", "\r\n"])) + rng.choice(["", "\n"])


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for child in value.values() if isinstance(value, dict) else value:
            yield from containers(child)


def test_any_value_can_be_written_over_any_other():
    rng = random.Random(1)
    for _ in range(1500):
        new = random_object(rng)
        assert json.loads(rewrite(random_layout(rng, random_object(rng)), new)) == new


def test_adding_and_then_removing_gives_back_the_same_text():
    rng = random.Random(2)
    for _ in range(1500):
        old = random_object(rng)
        text = random_layout(rng, old)
        new = copy.deepcopy(old)
        place = rng.choice(list(containers(new)))
        if isinstance(place, dict):
            place["ours"] = {"x": [1]}
        else:
            place.append({"ours": 1})
        assert rewrite(rewrite(text, new), old) == text


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ('{"a": 1.50, "b": ["\\u00e9"]}', {"a": 1.5, "b": ["é", "x"]}, '{"a": 1.50, "b": ["\\u00e9", "x"]}'),
        ('{\r\n\t"a" : 1\r\n}', {"a": 1, "b": [2]}, '{\r\n\t"a" : 1,\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}'),
        ('{"a": ["x", "y"]}', {"a": ["y"]}, '{"a": ["y"]}'),
        ('{"a": [0], "a": [1]}', {"a": [1, 2]}, '{"a": [0], "a": [1, 2]}'),
    ],
)
def test_new_text_follows_the_layout_around_it(text, value, expected):
    assert rewrite(text, value) == expected
