"""Reads user data with cloud-init's own code, and applies none of it. Each line in and out is JSON."""
import base64
import json
import logging
import sys
import types

from cloudinit import safeyaml, util
from cloudinit.config import cc_write_files, schema
from cloudinit.distros import ug_util
from cloudinit.handlers.jinja_template import render_jinja_payload

logging.disable()
SCHEMA = schema.get_schema()
INSTANCE = {"v1": {"local_hostname": "node-1", "instance_id": "i-1"}, "ds": {"meta_data": {"hostname": "node-1"}}}
IMAGE = types.SimpleNamespace(get_default_user=lambda: {"name": "image-user"})


def read_file(entry):
    content = cc_write_files.extract_contents(entry["content"], cc_write_files.canonicalize_extraction(entry.get("encoding")))
    return {
        "Content": base64.b64encode(util.encode_text(content)).decode(),
        "Mode": cc_write_files.decode_perms(entry.get("permissions"), 0o644),
    }


def read_user(user):
    groups = user.get("groups") or []
    return {
        "Groups": [group.strip() for group in groups.split(",")] if isinstance(groups, str) else groups,
        "Keys": user.get("ssh_authorized_keys"),
        "Sudo": user.get("sudo"),
        "PasswordHash": user.get("passwd"),
        "PasswordLocked": user.get("lock_passwd", True),
    }


def read(user_data):
    rendered = render_jinja_payload(user_data, "user data", INSTANCE)
    config = safeyaml.load(rendered)
    schema.validate_cloudconfig_schema(config, SCHEMA, strict=True, log_deprecations=False)
    # An image's configuration has this list, and the user data's replaces it.
    users, _ = ug_util.normalize_users_groups({"users": config.get("users", ["default"])}, IMAGE)
    ntp = config.get("ntp", {})
    return {
        "Files": {entry["path"]: read_file(entry) for entry in config["write_files"]},
        "Users": {name: read_user(user) for name, user in users.items()},
        "NTPServers": ntp.get("servers") if ntp.get("enabled") else None,
        "Script": util.shellify(config["runcmd"]),
        "Rendered": rendered,
    }


for line in sys.stdin:
    try:
        response = read(json.loads(line))
    except Exception as error:
        response = {"Error": repr(error)}
    print(json.dumps(response), flush=True)
