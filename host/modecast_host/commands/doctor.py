import click

from .. import options


@click.command()
@options.port
@options.as_json
def doctor(port: str | None, as_json: bool) -> None:
    """Say what is wrong with a board, and how to fix it. Exits with 1 if anything is."""
    from ..device.diagnosis import diagnose
    from ..output import display

    findings = list(diagnose(port))
    healthy = all(finding.ok for finding in findings)
    if as_json:
        display.print_json({"ok": healthy, "checks": [vars(finding) for finding in findings]})
    else:
        for finding in findings:
            verdict = "ok" if finding.ok else "PROBLEM"
            display.console().print(f"{verdict:8} {finding.check}: {finding.detail}")
    if not healthy:
        raise SystemExit(1)
