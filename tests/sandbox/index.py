"""Publishes tiny packages on a loopback host, for the real pip and npm to install."""

import io
import json
import tarfile
import zipfile


def publish_wheel(host, name, source):
    content, info, file = io.BytesIO(), f"{name}-1.dist-info", f"{name}-1-py3-none-any.whl"
    with zipfile.ZipFile(content, "w") as wheel:
        wheel.writestr(f"{name}.py", source)
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    host.files[f"/simple/{name}/"] = f'<a href="{file}">{file}</a>'.encode()
    host.files[f"/simple/{name}/{file}"] = content.getvalue()


def publish_node_package(host, name, source):
    content, manifest = io.BytesIO(), {"name": name, "version": "1.0.0"}
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for file, text in {"package.json": json.dumps(manifest), "index.js": source}.items():
            member = tarfile.TarInfo(f"package/{file}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    versions = {"1.0.0": manifest | {"dist": {"tarball": f"{host.url}/npm/{name}.tgz"}}}
    host.files[f"/npm/{name}"] = json.dumps({"name": name, "versions": versions}).encode()
    host.files[f"/npm/{name}.tgz"] = content.getvalue()
