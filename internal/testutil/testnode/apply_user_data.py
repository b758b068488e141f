"""Runs cloud-init's modules for files and users, in their order, on the scratch root that CAPIVARA_ROOT names.

The user data comes on standard input, after Jinja. The PATH has only the root's own programs.
"""
import grp
import logging
import os
import pwd
import sys
import types

from cloudinit import distros, helpers, safeyaml, ssh_util, util
from cloudinit.cmd import main
from cloudinit.config import cc_users_groups, cc_write_files, modules

logging.disable()
ROOT = os.environ["CAPIVARA_ROOT"]


def lookup_in(database):
    def lookup(name):
        ids = {line.split(":")[0]: int(line.split(":")[2]) for line in util.load_file(ROOT + database).splitlines()}
        return types.SimpleNamespace(pw_uid=ids[name], gr_gid=ids[name])

    return lookup


# Names are looked up in the root. What would need privileges, or write outside the root, does nothing.
pwd.getpwnam, grp.getgrnam = lookup_in("/etc/passwd"), lookup_in("/etc/group")
distro = distros.fetch("debian")("debian", {}, helpers.Paths({}))
util.chownbyid = ssh_util.setup_user_keys = distro.ensure_sudo_dir = distro.lock_passwd = lambda *_: None
distro.ci_sudoers_fn = ROOT + distro.ci_sudoers_fn

config = safeyaml.load(sys.stdin.read())
for file in config["write_files"]:
    file["path"] = ROOT + file["path"]
cloud = types.SimpleNamespace(
    distro=distro,
    get_public_ssh_keys=list,
    run=lambda _name, handle, arguments, freq: (True, handle(*arguments)),
)
runner = types.SimpleNamespace(init=types.SimpleNamespace(cloudify=lambda: cloud), cfg=config, reporter=None)


def run_modules(_name, _arguments):
    order = [(cc_write_files, "write-files", None, []), (cc_users_groups, "users-groups", None, [])]
    _, failures = modules.Modules._run_modules(runner, order)
    return None, failures


stage = types.SimpleNamespace(action=("init", run_modules), local=False)
main.status_wrapper("init", stage, data_d=ROOT + "/var/lib/cloud/data", link_d=ROOT + "/run/cloud-init")
