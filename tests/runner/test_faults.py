"""Real signals, full disks and closed pipes. The `rig` fixture checks that no process or temporary file is left."""

import os
import resource
import signal
from collections import Counter
from pathlib import Path

import pytest

from double.rig import COPY, REGISTER, WRONG, verdicts
from pinspec.results.verdicts import judge

EARLY = """
    matrix: {size: [100, 200]}
    buffers: {data: {allocation: host_alloc, size: $size}}
    steps: [{pointer_attributes: data, expect: {type: host}}]
"""
EARLY_CASES = ["a[size=100]", "a[size=200]"]


def cases_written(rig):
    return sum(path.read_text().count('"record":"case"') for path in rig.out.glob("*.jsonl"))


def hang_after_early_cases(rig, *args, call="cudaHostRegister", text=REGISTER, **settings):
    """A run that has finished spec a, and hangs in spec b."""
    rig.spec("a", EARLY)
    rig.spec("b", text)
    rig.double(hang=call, **settings)
    process = rig.start_run(*args)
    rig.wait_until(lambda: rig.callers(call) and cases_written(rig) >= 2)
    return process


def press_control_c(process):
    os.killpg(process.pid, signal.SIGINT)


def assert_interrupted(rig, process):
    done = rig.finish(process)
    assert done.returncode == 130
    assert done.stderr.endswith("the same command with --resume goes on from there.\n")
    assert rig.processes() == []


def test_a_killed_worker_costs_one_try_of_one_case(rig):
    process = hang_after_early_cases(rig, once=rig.folder / "once")
    rig.wait_until((rig.folder / "once").exists)
    os.kill(rig.callers("cudaHostRegister")[0], signal.SIGKILL)
    done = rig.finish(process)
    assert done.returncode == 1
    assert "at first cudaHostRegister(data): observed signal SIGKILL" in done.stdout
    assert [Counter(verdicts(run).values()) for run in rig.runs()] == [{"pass": 4, "fail": 1}]


def test_a_worker_killed_between_cases_costs_nothing(rig):
    rig.spec("a", COPY)
    rig.spec("b", COPY)
    events = rig.events()
    next(events), next(events)
    for worker in rig.processes():
        os.kill(worker, signal.SIGKILL)
        os.waitid(os.P_PID, worker, os.WEXITED | os.WNOWAIT)
    assert [judge(event.record).verdict for event in events] == ["pass"]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGHUP, signal.SIGTERM, signal.SIGINT], ids=lambda s: s.name)
def test_a_stopped_run_keeps_its_cases_and_is_resumed(rig, how):
    process = hang_after_early_cases(rig)
    os.killpg(process.pid, how)
    if how in (signal.SIGTERM, signal.SIGINT):
        assert_interrupted(rig, process)
    rig.wait_until(lambda: not rig.processes())
    (run,) = rig.runs()
    assert (list(run.cases), run.complete, run.header.planned) == (EARLY_CASES, False, 5)
    rig.double()
    resumed = rig.run(resume=True)
    assert (resumed.path, resumed.complete, cases_written(rig)) == (run.path, True, 5)
    assert rig.callers("cudaHostAlloc") == []


def test_a_forked_child_ends_with_a_killed_runner(rig):
    text = """
        buffers: {data: {allocation: malloc, size: 100}}
        steps: [fork: child, {register: data, by: child}]
    """
    hang_after_early_cases(rig, text=text).kill()
    rig.wait_until(lambda: not rig.processes())


def test_control_c_while_specs_load(rig):
    rig.spec("a", EARLY)
    os.mkfifo("specs/slow.yaml")
    process = rig.start_run()
    with Path("specs/slow.yaml").open("w"):
        press_control_c(process)
    assert_interrupted(rig, process)
    assert not rig.out.exists()


@pytest.mark.parametrize("call", ["cuInit", "cudaMalloc"])
def test_control_c_while_the_driver_hangs_at_the_start(rig, call):
    rig.spec("a", EARLY)
    rig.double(hang=call)
    process = rig.start_run()
    rig.wait_until(lambda: rig.callers(call))
    press_control_c(process)
    # An interrupt inside an import makes Python end by the signal itself, which a shell also shows as 130.
    assert rig.finish(process).returncode in (130, -signal.SIGINT)
    assert not rig.out.exists()


def test_control_c_while_timing(rig):
    process = hang_after_early_cases(rig, call="cudaMemcpyAsync", text=COPY)
    press_control_c(process)
    assert_interrupted(rig, process)
    assert [list(run.cases) for run in rig.runs()] == [EARLY_CASES]
    assert "unfinished" in rig.command("report", "out").stdout.lower()


@pytest.mark.parametrize("nth", [1, 3], ids=["as they get ready", "in a turn"])
def test_control_c_while_targets_take_turns(rig, nth):
    settings = {"nth": nth, "once": rig.folder / "once", "free": 64 << 30}
    second = f"--runtime={rig.add_runtime('13.0.2')}"
    process = hang_after_early_cases(rig, second, call="cudaMemcpyAsync", text=COPY, **settings)
    rig.wait_until((rig.folder / "once").exists)
    press_control_c(process)
    assert_interrupted(rig, process)
    assert [list(run.cases) for run in rig.runs()] == [EARLY_CASES] * 2


def test_control_c_before_a_surprise_is_confirmed_keeps_it_and_resuming_confirms_it(rig):
    rig.spec("a", WRONG)
    rig.spec("b", "\nsteps: get_last_error")
    events = rig.events()
    _, *finished = next(events), next(events), next(events)
    with pytest.raises(KeyboardInterrupt):
        events.throw(KeyboardInterrupt)
    expected = {"a[size=100]": "pass", "a[size=200]": "fail", "b": "pass"}
    assert [event.record.id for event in finished] == ["a[size=100]", "b"]
    assert [verdicts(run) for run in rig.runs()] == [expected]
    rig.double()
    resumed = rig.run(resume=True)
    assert (verdicts(resumed), len(rig.callers("cudaHostRegister")), len(rig.runs())) == (expected, 2, 1)
    assert not any(case.unconfirmed for case in resumed.cases.values())


def test_resuming_goes_on_with_each_target_where_it_stopped(rig):
    rig.spec("a", REGISTER)
    runtimes = [rig.runtime, rig.add_runtime("13.0.2"), rig.add_runtime("13.0.3")]
    events = rig.events(runtime=runtimes)
    for _ in range(1 + 3 + 1 + 1):
        next(events)
    events.close()
    assert [len(run.cases) for run in rig.runs()] == [3, 1]
    rig.double()
    list(rig.events(runtime=runtimes, resume=True))
    assert [(len(run.cases), run.complete) for run in rig.runs()] == [(3, True)] * 3
    assert len(rig.callers("cudaHostRegister")) == 2 + 3


def interrupt_after(rig, cases):
    events = rig.events()
    for _ in range(1 + cases):
        next(events)
    events.close()
    rig.double()


@pytest.mark.parametrize("sizes", ["100, 200, 300", "100, 400"])
def test_resuming_after_an_edit_reruns_that_spec_only(rig, sizes):
    rig.spec("a", EARLY)
    rig.spec("b", REGISTER)
    interrupt_after(rig, 4)
    rig.spec("b", REGISTER.replace("100, 200, 300", sizes).replace("malloc", "mmap"))
    run = rig.run(resume=True)
    edited = [f"b[size={size}]" for size in sizes.split(", ")]
    assert (list(run.cases), run.header.planned, run.complete) == (EARLY_CASES + edited, 2 + len(edited), True)
    assert (len(rig.callers("cudaHostAlloc")), len(rig.callers("cudaHostRegister"))) == (0, len(edited))
    assert "mmap" in run.specs["b"].text


def test_resuming_fewer_cases_does_not_mark_the_larger_run_complete(rig):
    rig.spec("a", EARLY)
    rig.spec("b", REGISTER)
    interrupt_after(rig, 1)
    Path("specs/b.yaml").unlink()
    rig.run(resume=True)
    assert [(run.header.planned, len(run.cases), run.complete) for run in rig.runs()] == [(5, 1, False), (2, 2, True)]


def test_resuming_a_finished_run_gives_its_status_again_and_runs_nothing(rig):
    rig.spec("a", WRONG)
    before = rig.run().path.read_bytes()
    rig.double()
    assert rig.run_command("--resume").returncode == 1
    assert ([run.path.read_bytes() for run in rig.runs()], rig.callers("cudaHostRegister")) == ([before], [])


def test_a_run_that_is_still_going_is_not_resumed_into(rig):
    process = hang_after_early_cases(rig)
    rig.double()
    rig.run(resume=True)
    assert [(len(run.cases), run.complete) for run in rig.runs()] == [(2, False), (5, True)]
    process.kill()


def test_two_runs_at_once_into_one_folder_each_get_a_file(rig):
    rig.spec("a", REGISTER)
    assert [rig.finish(process).returncode for process in (rig.start_run(), rig.start_run())] == [0, 0]
    assert [(len(run.cases), run.complete) for run in rig.runs()] == [(3, True)] * 2


def run_with_room_for(rig, size):
    rig.double(log=os.devnull)
    return rig.run_command(prepare=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))


def test_a_full_disk_keeps_the_whole_lines_and_is_resumed(rig):
    rig.spec("a", REGISTER)
    whole = rig.run(out=rig.folder / "whole").path.read_bytes()
    done = run_with_room_for(rig, len(whole) - 200)
    (run,) = rig.runs()
    assert (done.returncode, done.stderr.splitlines()[-1]) == (2, f"Cannot write out/{run.path.name}: File too large.")
    assert (len(run.cases), run.complete) == (2, False)
    assert rig.run(resume=True).path.read_bytes().splitlines()[1:-1] == whole.splitlines()[1:-1]


def test_a_disk_with_no_room_for_the_header_is_left_with_no_file(rig):
    rig.spec("a", REGISTER)
    assert run_with_room_for(rig, 100).returncode == 2
    assert list(rig.out.iterdir()) == []


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"runtime": 14000}, "runtime 14.0 is too new for this driver, which supports CUDA 13.0; choose an older"),
        ({"real": "CUDA runtime"}, "cannot load the CUDA runtime: {runtime}: invalid ELF header."),
        ({"crash": "cuInit"}, "the worker ended as it started (SIGSEGV)."),
        ({"fail": "cudaMalloc"}, "cudaMalloc gave cudaErrorUnknown."),
    ],
)
def test_an_unusable_target_is_named_with_its_cause(rig, settings, cause):
    rig.spec("a", REGISTER)
    rig.double(**settings)
    (refusal,) = rig.events()
    assert refusal.reason.startswith(f"Cannot run on runtime 13.0: {cause.format(runtime=rig.runtime)}")
    assert not rig.out.exists()


def test_a_library_that_is_not_the_runtime_is_named(rig):
    rig.spec("a", REGISTER)
    rig.double(real="CUDA runtime")
    libc = next(line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "/libc." in line)
    (refusal,) = rig.events(runtime=[libc])
    assert refusal.reason.endswith("is no CUDA runtime: it lacks cudaRuntimeGetVersion.")


def test_a_driver_that_never_answers_is_given_up_on(rig, monkeypatch):
    monkeypatch.setattr("pinspec.runner.process.START_TIMEOUT", 0.3)
    rig.spec("a", REGISTER)
    rig.double(hang="cuInit")
    (refusal,) = rig.events()
    assert refusal.reason.endswith("the driver did not make a context within 0.3 s.")


def test_a_hidden_gpu_is_status_3_and_a_labelled_run_records_why(rig, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    rig.spec("a", REGISTER)
    done = rig.run_command("--label", "node7", "--device", "all")
    (run,) = rig.runs()
    assert (done.returncode, done.stdout, run.header.label, run.complete) == (3, "", "node7", False)
    assert "no GPU is visible; check nvidia-smi and CUDA_VISIBLE_DEVICES" in run.end.problem
    assert done.stderr == f"{run.end.problem}\n"


@pytest.mark.parametrize(("text", "status"), [(REGISTER, 0), (WRONG, 1)], ids=["pass", "fail"])
def test_a_reader_that_leaves_changes_neither_the_run_nor_its_status(rig, text, status):
    rig.spec("a", text)
    reading, writing = os.pipe()
    os.close(reading)
    done = rig.run_command(stdout=writing, stderr=writing)
    os.close(writing)
    assert (done.returncode, [run.complete for run in rig.runs()]) == (status, [True])


def test_output_to_a_full_disk_is_one_sentence(rig):
    rig.spec("a", REGISTER)
    with Path("/dev/full").open("w") as full:
        done = rig.finish(rig.start("-m", "double", "list", "specs", stdout=full))
    assert (done.returncode, done.stderr) == (2, "Cannot write the output: No space left on device.\n")
