"""What a pushed revision takes of other people's work (rule 21)."""


def test_a_revision_that_overwrites_anothers_kept_file_names_it(folders, repository):
    def deploy(files):
        revision = repository.push("main", files)
        return folders("deploy", revision=revision, keep="notes").expect("published")["warnings"]

    repository.push("gh-pages", {"notes/todo.txt": "By hand"})
    assert deploy({"one.md": "Text"}) == []

    [warning] = deploy({"notes/todo.txt": "Built"})

    assert "notes/todo.txt" in warning
    assert deploy({"notes/todo.txt": "Built again"}) == []
