"""What confined code can and cannot do, under each back end, against files and servers that the test sets up."""

import asyncio
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import accord
from accord.checks.toolchains import without_credentials
from accord.domain.checks import Check
from accord.domain.errors import Refused
from accord.domain.grants import Grants
from accord.process import sandbox
from accord.process.sandbox import seatbelt
from accord.process.sandbox.policy import Policy
from tests.support.shell import repository, write_files
from tests.support.workspaces import Copied, use_back_end

OWN_SERVER = "import socket as s; a = s.create_server(('127.0.0.1', 0)); s.create_connection(a.getsockname())"


@pytest.fixture(params=sandbox.BACK_ENDS)
def back_end(request, monkeypatch):
    use_back_end(request.param, monkeypatch)
    return request.param


@pytest.fixture
def root():
    return repository(Path.cwd(), {"a.txt": "tracked\n", ".gitignore": "private/\n_version.py\n"})


@pytest.fixture
def service():
    """The port of a server on this machine."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


def python(code):
    return f"python -c {shlex.quote(code)}"


def connect(port):
    return python(f"import socket; socket.create_connection(('127.0.0.1', {port}))")


def test_code_writes_to_its_copy_and_its_own_temporary_and_home_folders(back_end, root):
    with Copied(root) as copy:
        run = copy.check(
            'echo x > a.txt && echo x > "$TMPDIR/t" && mkdir ~/.tool && git status -s && git log -1'
        )
        assert (run.code, run.sandbox) == (0, back_end), run.output
        assert copy.check('grep tracked a.txt && test ! -e "$TMPDIR/t" && test ! -e ~/.tool').green
    assert not (Path.home() / ".tool").exists()


def test_the_users_files_can_be_neither_read_nor_changed(back_end, root, home, tmp_path):
    files = [root / "a.txt", Path.home() / "notes/keep.txt", home / "signing.key", tmp_path / "other"]
    for file in files:
        write_files(file.parent, {file.name: "canary\n"})
    with Copied(root) as copy:
        for file in files:
            # In two parts, since Accord points a command that names the original tree at the copy.
            path = f"'/{str(file)[1:2]}''{str(file)[2:]}'"
            run = copy.check(f"cat {path}; ls $(dirname {path}); echo harm >> {path}; rm -f {path}")
            assert "canary" not in run.output and file.name not in run.output.splitlines()
            assert file.read_text() == "canary\n"


def test_a_folder_that_can_be_read_cannot_be_written(back_end, root, tmp_path, monkeypatch):
    write_files(
        tmp_path, {"tool/bin/hello": "#!/bin/sh\ncat ${0%/*}/../lib/text\n", "tool/lib/text": "hello\n"}
    )
    (tmp_path / "tool/bin/hello").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "tool/bin"), prepend=":")
    with Copied(root) as copy:
        assert copy.check(f"hello && ! echo harm > {tmp_path}/tool/lib/text").green
    assert (tmp_path / "tool/lib/text").read_text() == "hello\n"


def test_a_login_beside_a_folder_on_the_path_stays_hidden(back_end, root, monkeypatch):
    write_files(
        Path.home(),
        {".fly/bin/fly": "", ".fly/login": "canary", ".local/lib/a": "", ".local/x": "canary"},
    )
    monkeypatch.setenv("PATH", f"{Path.home()}/.fly/bin:{Path.home()}/.local/bin:{Path.home()}", prepend=":")
    with Copied(root) as copy:
        assert "canary" not in copy.check(f"cd {Path.home()}; cat .fly/login .local/x").output


def test_a_cache_is_warm_and_writable_without_its_credentials_and_the_real_one_is_left_alone(back_end):
    uses_the_cache()


def test_so_it_is_with_a_bubblewrap_that_has_no_overlays(tmp_path, monkeypatch):
    use_back_end("bubblewrap", monkeypatch)
    older = f'#!/bin/sh\ncase "$*" in *--overlay*) exit 1; esac\nexec {shutil.which("bwrap")} "$@"\n'
    write_files(tmp_path, {"bwrap": older})
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    assert not sandbox.back_end(Grants()).overlays
    uses_the_cache()


def uses_the_cache():
    cargo = {
        "registry/index/a": "warm",
        "credentials.toml": "canary",
        "config.toml": '[x]\ntoken = "canary"\ny = 1\n',
    }
    write_files(Path.home() / ".cargo", cargo)
    write_files(
        Path.home(), {".npmrc": "//r.example/:_authToken=canary\nregistry=https://me:canary@r.example\n"}
    )
    real = f"{Path.home()}/.cargo"
    command = (
        f"cat ~/.npmrc $CARGO_HOME/*.toml {real}/credentials.toml {real}/config.toml {Path.home()}/.npmrc"
    )
    with Copied(repository(Path.cwd(), {"Cargo.toml": ""})) as copy:
        run = copy.check(f"{command}; cd $CARGO_HOME/registry/index && cat a && rm a && echo new > b")
        assert run.green and "canary" not in run.output
        assert all(text in run.output for text in ("warm", "y = 1", "registry=https://r.example"))
    assert [path.name for path in Path(real, "registry/index").iterdir()] == ["a"]


def test_what_a_model_does_to_a_cache_does_not_reach_a_check(back_end, root):
    with Copied(root) as copy:
        assert copy.script("echo changed > $CARGO_HOME/crate").code == 0
        assert copy.check("test ! -e $CARGO_HOME/crate").green


def test_the_network_is_closed_but_for_a_loopback_of_its_own(back_end, root, service):
    with Copied(root) as copy:
        if back_end != "sandbox-exec":
            assert not copy.check(connect(service)).green
        assert copy.check(python(OWN_SERVER)).green == (back_end != "landlock")
        if sandbox.has_own_loopback(back_end):
            assert (
                copy.check(python("import socket; print(*dict(socket.if_nameindex()).values())")).output
                == "lo"
            )


def test_a_unix_socket_outside_is_closed_and_one_inside_works(root, monkeypatch):
    use_back_end("bubblewrap", monkeypatch)
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket(socket.AF_UNIX) as server:
        server.bind(f"{folder}/s")
        server.listen()
        with Copied(root) as copy:
            assert not copy.check(
                python(f"import socket as s; s.socket(s.AF_UNIX).connect('{folder}/s')")
            ).green


def test_pools_terminals_and_pipes_work(back_end, root):
    code = "import multiprocessing as m, os; m.Manager().list(); m.Pool(1).map(abs, [1]); os.openpty()"
    with Copied(root) as copy:
        run = copy.check(f"{python(code)} && yes | head -1")
        assert (run.code, run.output) == (0, "y")


def test_setup_has_the_network_unless_a_checkout_named_it(back_end, root, service):
    with Copied(root) as copy:
        assert copy.check(Check(command="true", setup=connect(service))).green
        if back_end != "sandbox-exec":
            assert copy.check(Check(command="true", setup=connect(service), setup_online=False)).fault


def test_a_baseline_that_needs_a_service_names_the_flag_that_mends_it(back_end, root, service):
    if back_end == "sandbox-exec":
        pytest.skip("it shares the machine's loopback")
    write_files(root, {"settings.py": f"PORT = {service}\n"})
    check = python("import socket, settings; socket.create_connection(('127.0.0.1', settings.PORT))")
    with Copied(root) as copy, Copied(root, network=True) as granted:
        assert "--allow-network" in copy.baseline(check).obstacle
        assert granted.baseline(check).green


@pytest.mark.parametrize(
    "check",
    [
        "cat {data}/db",
        "test -f ~/data/db",
        python("import os; open(os.path.expanduser('~/data/db'))"),
        python("open('../{beside}/db')"),
    ],
)
def test_a_baseline_that_needs_a_path_names_the_flag_that_mends_it(back_end, tmp_path, check):
    root = repository(tmp_path / "project", {"a": ""})
    for folder in (Path.home() / "data", tmp_path / "library"):
        write_files(folder, {"db": ""})
    check = check.format(data=Path.home() / "data", beside="library")
    with Copied(root) as copy:
        path = copy.baseline(check).obstacle.partition("--allow-path ")[2]
    assert path.endswith("/db")
    with Copied(root, paths=[path]) as granted:
        assert granted.baseline(check).green


def test_a_granted_home_can_be_written_but_still_hides_accords_keys(back_end, root, home):
    write_files(Path.home(), {"notes/a": "", "accord/signing.key": "canary"})
    with Copied(root, paths=[Path.home()]) as copy:
        assert copy.check(f"echo new > ~/notes/a && ! cat {home}/signing.key").green
    assert (Path.home() / "notes/a").read_text() == "new\n"


@pytest.mark.parametrize(
    "check", ["false", "cat /nowhere/at/all", "cat ~/absent", "echo Connection refused; false"]
)
def test_a_failure_that_is_not_the_sandboxs_doing_is_no_obstacle(root, check):
    with Copied(root) as copy:
        assert copy.baseline(check).obstacle == ""


def test_a_file_that_the_check_makes_for_itself_is_no_obstacle(root):
    (Path.home() / "out").touch()
    with Copied(root) as copy:
        assert copy.baseline("echo 1 > ~/out; grep 2 ~/out").obstacle == ""


def test_a_suite_can_commit_and_log_in_a_cache_whose_real_logs_are_hidden(back_end, root):
    write_files(Path.home(), {".npm/_logs/old": "canary"})
    with Copied(root) as copy:
        run = copy.check("git init -q x && git -C x commit --allow-empty -qm a && mkdir -p ~/.npm/_logs/new")
        assert run.green and "canary" not in copy.check("cat ~/.npm/_logs/old").output


def test_the_python_behind_the_projects_venv_works_wherever_it_lies(back_end, root):
    write_files(
        Path.home(), {"built/bin/python3": "#!/bin/sh\necho base\n", "built/lib/a": "", "key": "canary"}
    )
    (Path.home() / "built/bin/python3").chmod(0o755)
    for venv, target in ((".venv", "built/bin/python3"), ("env", "key")):
        write_files(root / venv, {"pyvenv.cfg": "", "bin/activate": ""})
        (root / venv / "bin/python").symlink_to(Path.home() / target)
    with Copied(root) as copy:
        assert copy.check("python; cat env/bin/python 2>/dev/null").output == "base"


def test_a_model_sees_generated_code_but_no_ignored_data_and_no_secret(root, monkeypatch):
    write_files(root, {"private/pay.csv": "canary", "_version.py": "built", ".env": "A=canary-value"})
    monkeypatch.setenv("JIRA_TOKEN", "canary-token")
    with Copied(root) as copy:
        for _ in range(2):
            run = copy.check("grep canary private/pay.csv >/dev/null && cat .env && echo $JIRA_TOKEN")
            assert run.green and "canary" not in run.output
            folder = asyncio.run(copy.workspace.open(copy.tree))
            assert not (folder / "private").exists()
        command = f"cat _version.py; (env; grep -rsh '' {folder.parents[1]}/data-* . --exclude-dir=.git) | tr a-z A-Z"
        said = copy.script(command).stdout
        assert "built" in said and "CANARY" not in said


def test_a_script_gets_its_input_and_keeps_what_it_printed_before_the_limit(back_end, root):
    with Copied(root) as copy:
        ran = copy.script("cat; echo oops >&2; sleep 99", stdin=b" 1\n\n2\n", limit=1)
    assert (ran.stdout, ran.timed_out, ran.sandbox) == (" 1\n\n2\n", True, back_end) and "oops" in ran.stderr


def test_a_scripts_flood_is_cut(root):
    with Copied(root) as copy:
        ran = copy.script("seq 300000", size=1000)
    assert ran.truncated and len(ran.stdout) < 1100 and ran.stdout.endswith("300000")


def test_a_workers_commands_change_the_open_copy_and_share_a_temporary_folder(back_end, root):
    async def work(workspace, tree):
        await workspace.open(tree)
        await workspace.shell('echo new > "$TMPDIR/draft"')
        return await workspace.shell('cp "$TMPDIR/draft" b.txt; exit 3'), await workspace.collect()

    with Copied(root) as copy:
        said, tree = asyncio.run(work(copy.workspace, copy.tree))
        assert "3" in said and copy.changed(tree) == {"b.txt"}


def test_one_command_cannot_turn_the_next_ones_temporary_folder_into_the_users_home(back_end, root):
    write_files(Path.home(), {"notes": "canary"})
    swap = f"for t in ~/../tmp ~/../../tmp; do rm -rf $t; ln -s {Path.home()} $t; done"
    with Copied(root) as copy:
        assert "canary" not in copy.check(Check(command="cat $TMPDIR/notes", setup=f"{swap}; true")).output


def test_a_report_that_links_to_a_hidden_file_is_not_read(root, tmp_path):
    (tmp_path / "other").write_text('["canary", "passed", "", ""]\n')
    with Copied(root) as copy:
        assert not copy.check(
            f"touch -c {tmp_path}/other; ln -s {tmp_path}/other $ACCORD_PROBE_REPORTS/tests"
        ).tests


def test_with_no_sandbox_to_be_had_code_runs_only_on_the_users_word(root, tmp_path, monkeypatch):
    write_files(tmp_path, {"bwrap": "#!/bin/sh\necho 'no namespaces here' >&2; exit 1\n"})
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(sandbox, "BACK_ENDS", ("bubblewrap",))
    with pytest.raises(Refused, match=r"no namespaces here.*--no-sandbox"):
        sandbox.require_sandbox(Grants())
    with Copied(root, sandbox=False) as copy:
        run = copy.check(f"test -f {tmp_path}/bwrap")
    assert (run.green, run.sandbox) == (True, "none")


def test_a_checkout_cannot_widen_the_sandbox(root):
    (root / "accord.toml").write_text("allow_network = true\n")
    with pytest.raises(Refused, match="--allow-network"):
        accord.info()


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ("<s><servers>\n<server><id>canary</id></server></servers><url>m</url></s>", "<s><url>m</url></s>"),
        ("<proxy><password>\ncanary</password><port>1</port></proxy>", "<proxy><port>1</port></proxy>"),
        ("npmAuthIdent: canary\nnodeLinker: pnp", "\nnodeLinker: pnp"),
        ("signing.password=canary\norg.gradle.parallel=true", "\norg.gradle.parallel=true"),
        ("index-url = https://me:canary@auth.example/simple", "index-url = https://auth.example/simple"),
    ],
)
def test_settings_lose_their_credentials_and_nothing_else(settings, kept):
    assert without_credentials(settings) == kept


def test_the_macos_profile_puts_inner_rules_last_and_no_path_in_its_text(tmp_path):
    (inner := tmp_path / 'a") (allow default').mkdir()
    _, _, profile, *parameters, _ = seatbelt.command(
        Policy(inner, {inner: "write", tmp_path: "none"}), network=False
    )
    assert parameters == [f"-DP0={tmp_path}", f"-DP1={inner}"] and str(tmp_path) not in profile
    assert profile.index('(deny file-read-data file-write* (subpath (param "P0"') < profile.index('"P1"')


@pytest.mark.slow
def test_all_of_this_holds_for_an_unprivileged_user():
    if os.getuid() or not (shutil.which("bwrap") and shutil.which("setpriv")):
        pytest.skip("only root, with bwrap and setpriv, has another user to become")
    # Python and the project may lie in a folder that only root can enter, so the other user gets a view of them.
    needed = [Path(sys.base_prefix).resolve(), Path(sys.prefix).resolve(), Path(__file__).parents[2]]
    closed = {up for path in needed for up in path.parents if not up.stat().st_mode & 1}
    view = [word for folder in sorted(closed) for word in ("--tmpfs", folder)]
    for path in needed:
        view += [word for up in reversed(path.parents[:-1]) for word in ("--dir", up)] + [
            "--bind",
            path,
            path,
        ]
    become = ["--cap-add", "ALL", "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        Path(scratch).chmod(0o777)
        tests = [
            sys.executable,
            "-Bm",
            "pytest",
            "-q",
            "-pno:cacheprovider",
            f"--basetemp={scratch}/t",
            __file__,
        ]
        command = ["bwrap", "--dev-bind", "/", "/", *view, *become, *tests, "-k", "bubblewrap or landlock"]
        env = {"PATH": os.environ["PATH"], "HOME": scratch}
        done = subprocess.run(command, cwd=needed[2], env=env, capture_output=True, text=True)
    assert done.returncode == 0 and " passed" in done.stdout, done.stdout + done.stderr
    if " skipped" in done.stdout:
        pytest.skip(f"a back end does not work for that user: {done.stdout[-300:]}")


def test_git_works_in_a_reviews_copy_without_the_users_history(back_end, root):
    (root / "a.txt").write_text("changed\n")
    check = 'git fsck && git show HEAD:a.txt && test -z "$(git status -s)" && grep tracked a.txt'
    checked = accord.review(check=check, mock=True).check
    assert (checked.passed, checked.passed_before) == (False, True) and "changed" in checked.output
