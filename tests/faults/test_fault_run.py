"""The short form of the fault run. `fault_run.py` has the commands for the long forms."""

import pytest

from tests.faults.fault_run import Fault, FaultRun


@pytest.mark.docker
def test_no_acknowledged_post_is_lost_or_published_twice(tmp_path):
    faults = [
        Fault("kill", "holder", "proof"),
        Fault("pause", "holder", "revoke"),
        Fault("cut", "holder", "proof"),
    ]

    report = FaultRun(tmp_path, seed=1)(posts=3, faults=faults)

    assert report.kept_its_promises, report
    assert report.acknowledged >= 8
    assert report.leases["recovered"] + report.leases["revoked"] >= 1, report
