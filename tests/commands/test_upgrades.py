import sqlite3
from contextlib import closing


def test_an_older_database_is_copied_then_migrated_and_a_newer_one_is_refused_untouched(new_site):
    site = new_site()
    site.python("Face.objects.create(code='KEPT')")
    site.run("migrate", "sessions", "zero")
    assert [line.split(",")[0] for line in site.run("export_data", "faces").splitlines()] == ["code", "KEPT"]
    [copy] = site.folder.glob("before-upgrade-*.sqlite3")
    with closing(sqlite3.connect(copy)) as before:
        assert before.execute("SELECT code FROM billboards_face").fetchall() == [("KEPT",)]
        assert not before.execute("SELECT 1 FROM sqlite_master WHERE name = 'django_session'").fetchall()

    database = site.folder / "waypost.sqlite3"
    with closing(sqlite3.connect(database)) as newer, newer:
        newer.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('jobs', '9999_later', '2099-01-01')"
        )
    content = database.read_bytes()
    assert "newer Waypost" in site.run("export_data", "faces", succeeds=False)
    assert database.read_bytes() == content
