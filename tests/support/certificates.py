import subprocess


def issue(folder, names="DNS:localhost,IP:127.0.0.1"):
    """An authority, and a certificate from it, as settings."""

    def openssl(name, *more):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        files = ["-keyout", f"{name}.key", "-out", f"{name}.crt", "-subj", f"/CN={name}"]
        command = ["openssl", "req", "-x509", *key, *files, *more]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    folder.mkdir()
    openssl("ca")
    leaf = ["-addext", f"subjectAltName={names}", "-addext", "basicConstraints=CA:FALSE"]
    openssl("tls", "-CA", "ca.crt", "-CAkey", "ca.key", *leaf)
    files = {"tls_ca": "ca.crt", "tls_cert": "tls.crt", "tls_key": "tls.key"}
    return {setting: str(folder / name) for setting, name in files.items()}
