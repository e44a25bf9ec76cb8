"""Publishes packages on a loopback host, for the real package managers to install."""

import base64
import hashlib
import io
import json
import tarfile
import zipfile
from importlib.metadata import distribution


def publish_wheel(host, name, source):
    info = f"{name}-1.dist-info"
    files = {
        f"{name}.py": source,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    _publish_wheel(host, name, "1", files)


def publish_pytest(host):
    """The one that runs these tests, packed again."""
    for name in ("pytest", "pluggy", "iniconfig", "packaging", "pygments"):
        installed = distribution(name)
        paths = (path for path in installed.files if path.suffix != ".pyc" and ".." not in path.parts)
        files = {str(path): path.read_binary() for path in paths if path.name not in ("RECORD", "INSTALLER")}
        _publish_wheel(host, name, installed.version, files)


def _publish_wheel(host, name, version, files):
    file = f"{name}-{version}-py3-none-any.whl"
    record = next(path for path in files if path.endswith(".dist-info/WHEEL")).replace("WHEEL", "RECORD")
    listing = "".join(f"{path},,\n" for path in (*files, record))
    host.files[f"/simple/{name}/"] = f'<a href="{file}">{file}</a>'.encode()
    host.files[f"/simple/{name}/{file}"] = _zipped(files | {record: listing})


def publish_node_package(host, name, files, **fields):
    manifest = {"name": name, "version": "1.0.0", **fields}
    content = _tarred("package", files | {"package.json": json.dumps(manifest)})
    digest = base64.b64encode(hashlib.sha512(content).digest()).decode()
    dist = {"tarball": f"{host.url}/npm/{name}.tgz", "integrity": f"sha512-{digest}"}
    listing = {
        "name": name,
        "dist-tags": {"latest": "1.0.0"},
        "versions": {"1.0.0": manifest | {"dist": dist}},
    }
    host.files[f"/npm/{name}"] = json.dumps(listing).encode()
    host.files[f"/npm/{name}.tgz"] = content


def publish_go_module(host, path, source):
    module = f"module {path}\n"
    host.files[f"/go/{path}/@v/list"] = b"v1.0.0\n"
    host.files[f"/go/{path}/@v/v1.0.0.info"] = b'{"Version": "v1.0.0"}'
    host.files[f"/go/{path}/@v/v1.0.0.mod"] = module.encode()
    files = {f"{path}@v1.0.0/go.mod": module, f"{path}@v1.0.0/lib.go": source}
    host.files[f"/go/{path}/@v/v1.0.0.zip"] = _zipped(files)


def publish_crate(host, name, source):
    manifest = f'[package]\nname = "{name}"\nversion = "1.0.0"\nedition = "2021"\n'
    content = _tarred(f"{name}-1.0.0", {"Cargo.toml": manifest, "src/lib.rs": source})
    entry = {"name": name, "vers": "1.0.0", "deps": [], "features": {}, "yanked": False}
    host.files["/crates/config.json"] = json.dumps({"dl": f"{host.url}/crates/files"}).encode()
    host.files[f"/crates/{name[:2]}/{name[2:4]}/{name}"] = json.dumps(
        entry | {"cksum": hashlib.sha256(content).hexdigest()}
    ).encode()
    host.files[f"/crates/files/{name}/1.0.0/download"] = content


def _zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def _tarred(folder, files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"{folder}/{name}")
            member.size, member.mode = len(text), 0o755
            archive.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()
