"""Direct I/O follows the file system's alignment."""

import pytest
from storage_samples import Workload, fake_file_system, require_a_disk


def large_files(gpubench, model):
    """No size here is a multiple of the alignments that are tried."""
    params = {"dataset__record_length": 1e6, "dataset__record_length_stdev": 0}
    params |= {"dataset__num_samples_per_file": 5, "reader__transfer_size": 300000}
    return Workload(gpubench, model, 2, reader__batch_size=1, **params)


@pytest.mark.parametrize("model", ["unet3d", "resnet50"])
@pytest.mark.parametrize(
    "fakes",
    [
        {"FAKE_ALIGNMENT": 512},
        {"FAKE_ALIGNMENT": 65536},
        {"FAKE_ALIGNMENT": 1 << 20},
        {"FAKE_ALIGNMENT": 16384, "FAKE_SAYS": "block"},
    ],
)
def test_transfers_are_aligned_as_the_file_system_asks(gpubench, model, fakes):
    require_a_disk()
    workload = large_files(gpubench, model)
    env = fake_file_system(**fakes)
    assert "direct write" in workload.datagen(env=env).stderr
    assert "direct read" in workload.run("-n 2 --direct", env=env).stderr


def test_an_alignment_beyond_the_writers_buffer_is_written_through_the_cache(gpubench):
    require_a_disk()
    workload = large_files(gpubench, "resnet50")
    env = fake_file_system(FAKE_ALIGNMENT=8 << 20)
    assert "direct write" not in workload.datagen(env=env).stderr
    assert "direct read" in workload.run("-n 1 --direct", env=env).stderr


def test_a_file_system_that_would_ignore_o_direct_is_not_read_with_it(gpubench):
    workload = large_files(gpubench, "resnet50")
    env = fake_file_system(FAKE_ALIGNMENT=0)
    workload.datagen(env=env)
    assert "has no direct I/O" in workload.run("-n 1 --direct", code=3, env=env).stderr
