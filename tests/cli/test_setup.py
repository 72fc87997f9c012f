from stores import CART, save, texts


def files(folder):
    return {
        file: file.read_bytes() for file in folder.rglob("*") if file.is_file() and ".git" not in file.parts
    }


def test_init_doctor_and_uninstall_leave_the_project_as_it_was_and_keep_memories(repo, memory, scratch_home):
    repo.write("cart.py", CART)
    repo.commit()
    save(memory, "Totals are cents.")
    before = files(repo.root) | files(scratch_home)
    assert repo.json("init", "--host", "claude-code", "--dry-run")["changes"]
    assert files(repo.root) | files(scratch_home) == before

    said = repo.run("init", "--host", "claude-code").stdout
    assert all(part in said for part in ("1 symbol", "capture off", "Try next"))
    assert repo.git("status", "--porcelain") == ""
    assert repo.json("init", "--host", "claude-code")["changes"] == []
    findings = " ".join(each["text"] for each in repo.json("doctor"))
    assert all(part in findings for part in ("saved and recalled", "hook delivers", "server answers"))

    repo.run("uninstall")
    assert files(repo.root) | files(scratch_home) == before
    assert texts(memory) == ["Totals are cents."]


def test_doctor_exits_1_and_names_a_broken_file(repo):
    repo.write(".memoor/memories/bad.md", "---\nkind: idea\n---\nx")
    assert "bad.md:2" in repo.run("doctor", status=1).stdout


def test_init_in_the_repository_without_the_model_says_so_once_and_works(repo, monkeypatch, tmp_path):
    monkeypatch.delenv("MEMOOR_MODEL")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "no models"))
    done = repo.run("init", "--in-repo", "--host", "claude-code")
    assert (done.stdout + done.stderr).count("embedding model") == 1
    assert "not available" in done.stderr
    assert repo.json("remember", "Invoices have no gaps.")["scope"] == "team"
    found = repo.run("recall", "invoices")
    assert ("no gaps" in found.stdout, found.stderr) == (True, "")
