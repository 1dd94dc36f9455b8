def test_after_a_move_the_old_database_is_kept_and_never_backed_up_by_mistake(new_site, postgres, tmp_path):
    old = new_site()
    old.python("Advertiser.objects.create(name='École')")
    moved = new_site(old.folder, DATABASE_URL=postgres.new_database())
    said = moved.run("move_to_postgres")
    (kept,) = old.folder.glob("*.sqlite3*")
    assert kept.name.startswith("before-move-") and str(kept) in said
    assert "École" in moved.python("print(Advertiser.objects.get().name)")
    assert "There is no installation" in old.run("backup", tmp_path / "stale.zip", succeeds=False)
