"""Cases from the backend's tests of decisions, once more against a real Label Studio."""

import pytest

from tests.backend.views import test_decisions as cases
from tests.e2e.studio_desk import StudioDesk


@pytest.mark.parametrize(
    ("case", "view"),
    [
        (cases.test_a_denied_duplicate_is_not_joined_by_its_twin_or_through_a_third, "cluster"),
        (cases.test_twins_take_the_larger_clusters_name_and_id, "record"),
        (cases.test_a_part_keeps_its_name_when_the_other_part_is_taken_out, "cluster"),
        (cases.test_a_merge_that_is_rejected_and_restored_has_its_parts_names_again, "cluster"),
        (cases.test_no_record_gets_another_parts_confirmed_name, "cluster"),
        (cases.test_every_stray_is_asked_about_and_accepting_loses_no_part, "cluster"),
        (cases.test_a_review_survives_the_next_run, "record"),
        (cases.test_rows_without_ids_keep_their_entities_when_sorted, "cluster"),
        (cases.test_lone_rows_stay_apart_when_a_task_was_deleted, "record"),
        (cases.test_a_repair_that_somebody_confirms_keeps_its_exported_id, "cluster"),
    ],
)
def test_case(case, view, tmp_path, example_path, studio, backend, command, colleague):
    def desk(view, rows=example_path):
        return StudioDesk(tmp_path, view, rows, studio, backend, command, colleague)

    case(desk, view)
