"""A latitude and a longitude are one place on the sphere."""

import numpy as np
import pytest

from autok import AutoCluster, Model, Spec
from autok.tables import as_table, prepare

RANDOM = np.random.default_rng(0)
NORTH, EAST = RANDOM.uniform(-80, 80, 200), RANDOM.uniform(-180, 180, 200)


@pytest.mark.parametrize(
    ("columns", "sphere"),
    [
        ({"Latitude": NORTH, "Longitude": EAST}, ((0, 1),)),
        ({"lng": EAST + 180, "x": EAST, "lat": NORTH}, ((2, 0),)),
        ({"pickupLat": NORTH, "lat2": NORTH, "lon2": EAST, "pickupLong": EAST}, ((0, 3), (1, 2))),
        ({"Latitude (N)": NORTH, "Longitude (E)": EAST}, ((0, 1),)),
        ({"lat": NORTH * 2, "lon": EAST}, ()),
        ({"lat": NORTH, "long_calls": EAST}, ()),
        ({"lat_accel": NORTH, "long_accel": EAST}, ()),
        ({"flat": NORTH, "along": EAST}, ()),
    ],
)
def test_places_are_known_by_name_and_range_and_keep_the_columns_order(columns, sphere):
    encoder, features = prepare(as_table(columns), Spec())
    assert (features.layout.sphere, features.names) == (sphere, list(columns))
    assert [note.code for note in features.notes] == ["place_encoded"] * len(sphere)
    rows = np.column_stack(list(columns.values()))
    assert features.values.tolist() == encoder.encode(as_table(rows))[0].tolist() == rows.tolist()
    cells = features.layout.expand(features.values)[:, features.layout.on_sphere]
    assert (cells**2).sum(axis=1) == pytest.approx(len(sphere))


def test_one_coordinate_alone_or_with_a_stated_role_is_a_number():
    table = as_table({"lat": NORTH, "lon": EAST})
    for spec in (Spec(columns=["lat"]), Spec(roles={"lon": "number"})):
        assert prepare(table, spec)[1].layout.sphere == ()


def test_a_row_without_both_coordinates_has_no_place():
    north, east = np.append(NORTH, [np.nan, 10, 400]), np.append(EAST, [10, -9999, 10])
    features = prepare(as_table({"lat": north, "lon": east, "x": np.arange(203) / 2}), Spec())[1]
    assert np.isnan(features.values).sum(axis=0).tolist() == [3, 3, 0]
    assert "3 rows lack" in features.notes[0].message


@pytest.mark.parametrize(("west", "seam"), [(-180, 180), (0, 0)])
def test_a_group_across_the_seam_is_one_cluster(west, seam):
    north, east = (RANDOM.normal(size=(200, 2)) + np.repeat([[-17, seam], [-30, seam - 30]], 100, axis=0)).T
    rows = as_table({"latitude": north, "longitude": (east - west) % 360 + west})
    fitted = AutoCluster(method="kmeans").fit(rows)
    assert fitted.n_clusters_ == 2
    assert len(set(fitted.labels_[:100])) == len(set(fitted.labels_[100:])) == 1
    loaded = Model.model_validate_json(fitted.model_.model_dump_json())
    assert loaded.predict(rows).labels.tolist() == fitted.labels_.tolist()
