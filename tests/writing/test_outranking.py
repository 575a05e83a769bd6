"""The user's own rows outrank model-written ones."""

from dialact_training.assembly import read_data
from dialact_training.learners.mentions.kinds import infer_kinds
from dialact_training.recipe import recipe_for


def data_of(folder, own, written):
    rows = [*(f"{row}," for row in own), *(f"{row},model-written" for row in written)]
    (folder / "rows.csv").write_text("\n".join(["text,intent,source", *rows]))
    return read_data(recipe_for([str(folder / "rows.csv")], "bikes"))


def test_a_written_row_gives_way_to_the_users_label(tmp_path):
    data = data_of(tmp_path, ["Hire a tandem,hire"], ["hire a tandem,null", "sell a tent,null"])
    assert [(each.act, each.written) for each in data.train] == [("hire", False), ("null", True)]


def test_written_values_do_not_decide_what_a_slot_takes(tmp_path):
    own = ["on [Monday](day),book", "by [tomorrow](day),book"]
    data = data_of(tmp_path, own, ["come [whenever](day),book"])
    assert infer_kinds(data, data.train, "en") == {"day": "date"}
