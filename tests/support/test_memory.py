import psutil
import pytest

from qbj.support import memory

V2 = {"memory.max": "1000", "memory.current": "700", "memory.stat": "anon 650\ninactive_file 50"}
V1 = {
    "memory.limit_in_bytes": "1000",
    "memory.usage_in_bytes": "700",
    "memory.stat": "inactive_file 1\ntotal_inactive_file 30\ntotal_active_file 20",
}


@pytest.mark.parametrize(
    ("own", "groups"),
    [
        ("0::/", {"": V2}),
        ("0::/job/step", {"job": V2, "job/step": V2 | {"memory.max": "max"}}),
        ("5:cpu,cpuacct:/\n4:memory:/job\n0::/", {"memory/job": V1}),
        ("4:memory:/docker/unmounted", {"memory": V1}),
    ],
)
def test_a_containers_limit_counts_and_its_cached_files_are_free(
    own, groups, tmp_path, monkeypatch
):
    for group, files in groups.items():
        (tmp_path / group).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (tmp_path / group / name).write_text(f"{text}\n")
    (tmp_path / "own").write_text(own)
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    assert memory.free_bytes() == 350


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_AS"), reason="This system has no such limit.")
def test_a_limit_on_the_address_space_counts():
    process = psutil.Process()
    before = process.rlimit(psutil.RLIMIT_AS)
    process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + 2**27, before[1]))
    try:
        free = memory.free_bytes()
    finally:
        process.rlimit(psutil.RLIMIT_AS, before)
    assert free == pytest.approx(2**27, rel=0.1)
