"""When a difference in time is believed."""

import random
import re
from itertools import pairwise

import pytest
from msgspec.structs import replace

from pinspec.analysis.noise import speed_changes
from pinspec.results.format import Controls
from records import case, pinspec, timed, timing, write_run

SPECS, SIZES = range(12), range(10)


def judged(old, new, *others):
    pairs = [(case(f"demo/{place}"), *pair) for place, pair in enumerate([(old, new), *others])]
    return speed_changes(pairs, 0.05)["demo/0"]


def catalogue(seed, slowed=lambda spec, size: 1, spread=0.025, **fields):
    """Host-clock cases that scatter and drift as a quiet machine's do."""
    noise = random.Random(seed)
    drift = noise.lognormvariate(0, 0.01)

    def one(spec, size):
        level = 0.001 * drift * noise.lognormvariate(0, 0.015) * slowed(spec, size)
        medians = tuple(level * noise.lognormvariate(0, spread) for _ in range(3))
        return timed(f"throughput/s{spec}", {"size": size}, medians, position=size, clock="host", **fields)

    return [one(spec, size) for spec in SPECS for size in SIZES]


def alarms(old, new):
    found = speed_changes([(one, one.timing, other.timing) for one, other in zip(old, new, strict=True)], 0.05)
    return {name: each for name, each in found.items() if each.outcome in ("slower", "undecided")}


@pytest.fixture
def compared(tmp_path):
    def compare(new, *options):
        write_run(tmp_path / "old", catalogue(0))
        write_run(tmp_path / "new", new)
        return pinspec("compare", tmp_path / "old", tmp_path / "new", *options)

    return compare


@pytest.mark.parametrize("spread", [0.025, 0.15])
def test_twenty_comparisons_of_unchanged_runs_raise_no_alarm(spread):
    runs = [catalogue(seed, spread=spread) for seed in range(21)]
    assert [found for old, new in pairwise(runs) if (found := alarms(old, new))] == []


@pytest.mark.parametrize(
    ("scope", "slowed", "prefix"),
    [
        ("run", lambda spec, size: 1.1, "throughput/"),
        ("spec", lambda spec, size: 1.2 if spec == 3 else 1, "throughput/s3["),
        ("case", lambda spec, size: 1.35 if (spec, size) == (3, 4) else 1, "throughput/s3[size=4]"),
    ],
)
def test_a_small_slowdown_shows_in_many_cases_and_a_larger_one_in_few(scope, slowed, prefix):
    found = [alarms(catalogue(seed), catalogue(seed + 100, slowed)) for seed in range(10)]
    assert sum(scope in {each.scope for each in own.values()} for own in found) >= 9
    assert [name for own in found for name in own if not name.startswith(prefix)] == []


def test_half_of_a_run_cannot_slow_and_pass_for_noise():
    found = alarms(catalogue(0), catalogue(1, lambda spec, size: 1.5 if spec % 2 else 1))
    assert found.keys() >= {f"throughput/s{spec}[size={size}]" for spec in SPECS[1::2] for size in SIZES}


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        (timing(0.01, 0.01, 0.0101), timing(0.011, 0.011, 0.0111), "slower"),
        (timing(0.01), timing(0.012), "slower"),
        (timing(0.012), timing(0.01), "faster"),
        (timing(0.01), timing(0.011), "inconclusive"),
        (timing(0.01, two_way=True), timing(0.014, two_way=True), "inconclusive"),
        (timing(0.01, two_way=True), timing(0.02, two_way=True), "slower"),
        (timing(0.01), timing(0.0104), "same"),
        (timing(0.009, 0.01, 0.011), timing(0.01, 0.011, 0.012), "inconclusive"),
        (timing(1, 1, 1, clock="host"), timing(1.1, 1.1, 1.1, clock="host"), "inconclusive"),
        (timing(1, 1, 1, clock="host"), timing(1.35, 1.35, 1.35, clock="host"), "slower"),
        (timing(1, 1, 2), timing(1, 2, 2), "inconclusive"),
        (timing(1, 1, 1), timing(1, 10, 10), "undecided"),
        (timing(1, 1, 2.1), timing(3, 3.03, 3.06), "slower"),
        (timing(1, 1, 1), timing(1.4, 3.3, 3.3), "undecided"),
        (timing(1, 1.2, 1.5), timing(1.5, 3, 4), "undecided"),
        (timing(1.5, 3, 4), timing(1, 1.2, 1.5), "inconclusive"),
        (timing(1, 1), timing(3, 3, 3, 1, 3, 3, 3, 3, 3), "slower"),
        (timing(1, 1), timing(3, 1, 3, 1, 3, 1, 3, 3, 3), "undecided"),
        (timing(1, 1), timing(1.4, 1.4, 1.4, 1.4, 2), "slower"),
    ],
)
def test_a_change_needs_both_size_and_significance(old, new, outcome):
    assert judged(old, new)[:2] == (outcome, pytest.approx(new.seconds / old.seconds))


@pytest.mark.parametrize(
    ("others", "outcome"), [((0.01, 0.01, 0.0101), "slower"), ((0.01, 0.012, 0.014), "inconclusive")]
)
def test_processes_that_agree_on_a_restless_machine_are_not_believed(others, outcome):
    rest = [(timing(*others), timing(*others))] * 8
    assert judged(timing(0.01, 0.01, 0.01), timing(0.013, 0.013, 0.013), *rest).outcome == outcome


@pytest.mark.parametrize(("width", "outcome"), [(1.01, "slower"), (1.1, "inconclusive")])
@pytest.mark.parametrize("unsteady", [0, 1])
def test_a_case_whose_samples_scatter_on_either_side_must_move_further(width, unsteady, outcome):
    sides = [timing(seconds, seconds, seconds, clock="host") for seconds in (1, 1.3)]
    middle = sides[unsteady].seconds
    sides[unsteady] = replace(sides[unsteady], samples=((middle / width, middle, middle * width),) * 3)
    assert judged(*sides).outcome == outcome


@pytest.mark.parametrize(("ratio", "scope"), [(2, "case"), (1.55, "spec")])
def test_a_huge_slowdown_cannot_hide_behind_the_scatter_that_it_brings(ratio, scope):
    new = replace(timing(ratio, ratio, ratio, clock="host"), samples=((ratio / 1.6, ratio, ratio * 1.6),) * 3)
    cases = [case("demo/scattered", {"n": n}) for n in range(10 if scope == "spec" else 1)]
    found = speed_changes([(each, timing(1, 1, 1, clock="host"), new) for each in cases], 0.05)
    assert {(each.outcome, each.scope) for each in found.values()} == {("undecided", scope)}


def test_the_order_of_cases_does_not_matter_in_a_spec_with_traffic_one_way_and_both():
    rest = [(case(f"other/{each}"), timing(1, 1, 1), timing(1.04, 1.04, 1.04)) for each in range(8)]
    for ratio in (1.1, 1.15, 1.2):
        own = [
            (case("demo/mixed", {"n": n}), timing(1, 1, 1, two_way=n > 0), timing(*[ratio] * 3, two_way=n > 0))
            for n in range(3)
        ]
        assert speed_changes(own + rest, 0.05) == speed_changes(own[::-1] + rest, 0.05)


@pytest.mark.parametrize(("drift", "outcome"), [(1, "slower"), (0.96, "slower"), (1.04, "inconclusive")])
def test_a_case_must_move_further_when_the_rest_of_its_run_drifted_the_same_way(drift, outcome):
    def scattered(seconds):
        return timing(seconds * 0.97, seconds, seconds * 1.03, clock="host")

    assert judged(scattered(1), scattered(1.23), *[(scattered(1), scattered(drift))] * 8).outcome == outcome


@pytest.mark.parametrize(
    ("times", "fields", "usual", "beyond"),
    [
        ([1e-3], {"clock": "host"}, 1.85, 2),
        ([1e-3], {"two_way": True}, 1.85, 2),
        ([3e-3] * 3, {"clock": "host", "size": 32 << 20, "link_share": 0.15}, 1.55, 1.65),
        ([0.5e-6] * 3, {"clock": "host"}, 1.26, 1.3),
        ([2.3e-6] * 3, {}, 1.15, 1.25),
    ],
    ids=["one process", "one process both ways", "in the shared cache", "a short call", "a short kernel"],
)
def test_a_kind_of_case_that_swings_between_runs_needs_more_to_count_alone(times, fields, usual, beyond):
    def outcome(ratio):
        return judged(timing(*times, **fields), timing(*(each * ratio for each in times), **fields)).outcome

    assert (outcome(usual), outcome(beyond)) == ("inconclusive", "slower")


def test_cases_that_swing_alone_still_count_together():
    fields = {"size": 16 << 20, "link_share": 0.2}
    found = alarms(catalogue(0, **fields), catalogue(1, lambda spec, size: 1.25 if spec == 3 else 1, **fields))
    assert {each.scope for each in found.values()} == {"spec"}


def test_a_run_that_slowed_is_one_row_beside_the_case_that_slowed_more(compared):
    printed = compared(catalogue(1, lambda spec, size: 4 if (spec, size) == (3, 4) else 1.5), "--format", "md")
    run, own = (line for line in printed.out.splitlines() if "time +" in line)
    assert printed.status == 1
    assert re.search(
        r"\| 119 cases of .* 9 more \| together in the run, on the host clock: median time \+5\d.\d%, longest \+[67]\d",
        run,
    )
    assert "| throughput/s3[size=4] |" in own


def test_a_case_that_is_far_slower_in_most_processes_is_not_lost_in_its_runs_row():
    old, new = catalogue(0), catalogue(1, lambda spec, size: 1.15)
    new[0] = timed("throughput/s0", {"size": 0}, (0.0011, 0.01, 0.01), clock="host")
    assert alarms(old, new)["throughput/s0[size=0]"].scope == "case"


@pytest.mark.parametrize("shared", [False, True])
def test_the_small_sizes_of_every_spec_are_judged_together(shared):
    new = catalogue(1, lambda spec, size: 1.35 if size < 4 else 1, gpu_shared=shared)
    assert alarms(catalogue(0), new).keys() == {
        f"throughput/s{spec}[size={size}]" for spec in SPECS for size in range(4)
    }


def test_accepting_what_slowed_settles_a_spec_whose_other_cases_only_drifted(compared, tmp_path):
    (tmp_path / "accepted.yaml").write_text("- case: throughput/s3[size>=4]")
    new = catalogue(1, lambda spec, size: 1 if spec != 3 else 2 if size >= 4 else 1.1)
    assert (compared(new).status, compared(new, "--accept", tmp_path / "accepted.yaml").status) == (1, 0)


def test_a_large_slowdown_on_a_shared_gpu_is_said_first_with_what_to_run(compared, tmp_path):
    printed = compared(catalogue(1, lambda spec, size: 10 if spec == 3 else 1, gpu_shared=True))
    assert printed.status == 1
    assert printed.words.startswith("It could not be decided whether 10 timings got much slower")
    (old,) = (tmp_path / "old").iterdir()
    assert f"pinspec run throughput/s3 --baseline {old} --out {tmp_path / 'new'}" in printed.words


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize(("limit", "status"), [("150%", 0), ("50%", 1)])
def test_a_spec_that_slowed_can_be_accepted(compared, tmp_path, shared, limit, status):
    (tmp_path / "accepted.yaml").write_text(f"- {{case: throughput/s3, change: slower, up_to: {limit}}}")
    new = catalogue(1, lambda spec, size: 2 if spec == 3 else 1, gpu_shared=shared)
    assert compared(new, "--accept", tmp_path / "accepted.yaml").status == status


STEADY = Controls(cpu=3e-8, cache=4e-11, memory=8e-11, page_fault=2e-6)


@pytest.mark.parametrize(
    ("seconds", "fields", "control", "slowed", "outcome"),
    [
        (1e-3, {"clock": "host", "link_share": 0.2}, "cache", 2, "host"),
        (1e-3, {"clock": "host", "link_share": 0.2}, "cache", 4, "slower"),
        (1e-3, {"clock": "host"}, "cache", 2, "slower"),
        (1e-3, {"clock": "host"}, "page_fault", 2, "host"),
        (1e-6, {"clock": "host"}, "cpu", 2, "host"),
        (1e-6, {"clock": "host"}, "cache", 2, "slower"),
        (1e-3, {"two_way": True}, "memory", 2, "host"),
        (1e-3, {}, "memory", 2, "slower"),
        (1e-3, {"clock": "host", "link_share": 0.8}, "memory", 2, "slower"),
    ],
)
def test_the_host_takes_the_blame_only_as_far_as_a_control_that_bears_on_the_case_slowed(
    seconds, fields, control, slowed, outcome
):
    busy = STEADY._replace(**{control: 2 * getattr(STEADY, control)})
    old, new = (
        timing(*[seconds] * 3, controls=STEADY, **fields),
        timing(*[seconds * slowed] * 3, controls=busy, **fields),
    )
    assert judged(old, new).outcome == outcome


def test_the_hosts_share_does_not_add_to_the_swing_of_a_lone_process():
    old = timing(1e-3, clock="host", controls=STEADY)
    busy = STEADY._replace(page_fault=1.2 * STEADY.page_fault)
    assert judged(old, timing(2.2e-3, clock="host", controls=busy)).outcome == "slower"


def test_a_control_that_jumped_excuses_only_so_much():
    old = timing(1e-3, 1e-3, clock="host", controls=STEADY)
    assert judged(old, timing(1e-2, 1e-2, clock="host", controls=STEADY._replace(page_fault=1e-4))).outcome == "slower"


@pytest.mark.parametrize(
    ("slowed", "host", "status", "words"),
    [
        (1.15, 1, 1, "The host itself was as fast as before."),
        (1.15, 1.15, 0, "The host itself changed: computing took 15% more time."),
        (1.5, 1.5, 1, "It could not be decided"),
    ],
)
def test_a_comparison_says_whether_the_host_changed(tmp_path, slowed, host, status, words):
    write_run(tmp_path / "old", catalogue(0, controls=STEADY))
    write_run(tmp_path / "new", catalogue(1, lambda *_: slowed, controls=STEADY._replace(cpu=STEADY.cpu * host)))
    printed = pinspec("compare", tmp_path / "old", tmp_path / "new")
    assert printed.status == status and words in printed.words


@pytest.mark.parametrize(
    ("factors", "turns", "outcome"),
    [
        ([1.08, 1.07, 1.09, 1.08, 1.08], "same", "slower"),
        ([1.08, 1.07, 1.09, 1.08, 1.08], "other", "inconclusive"),
        ([1.0, 1.17, 0.99, 1.18, 1.0, 1.17, 1.0, 1.17, 1.0], "same", "slower"),
        ([0.92, 1.08, 0.93, 1.09, 0.92, 1.08, 0.92, 1.08, 1.08], "same", "same"),
        ([1.16, 1.36, 1.12, 1.08, 0.94, 0.92, 0.99, 1.2, 1.0], "same", "inconclusive"),
    ],
)
def test_targets_that_took_turns_are_compared_in_pairs_whatever_the_machine_did(factors, turns, outcome):
    drift = [1, 2, 1.4, 1.1, 1.7, 1.2, 1.9, 1.3, 1.5][: len(factors)]
    new = timing(*(a * b for a, b in zip(drift, factors, strict=True)), clock="host", turns=turns)
    assert judged(timing(*drift, clock="host", turns="same"), new).outcome == outcome
