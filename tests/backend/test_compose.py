from ipaddress import ip_address, ip_network
from pathlib import Path

import yaml


def test_only_the_backends_address_is_let_through_and_its_port_is_not_published():
    services = yaml.safe_load((Path(__file__).parents[2] / "docker/compose.yaml").read_text())[
        "services"
    ]
    banned = list(
        map(
            ip_network,
            services["label-studio"]["environment"]["USER_ADDITIONAL_BANNED_SUBNETS"].split(","),
        )
    )
    backend = ip_address(services["backend"]["networks"]["default"]["ipv4_address"])
    others = (
        backend - 1,
        backend + 1,
        *map(ip_address, ["127.0.0.1", "10.1.2.3", "169.254.1.1", "172.17.0.1", "::1"]),
    )
    assert [
        each for each in (backend, *others) if not any(each in subnet for subnet in banned)
    ] == [backend]
    assert "ports" not in services["backend"]
    (alias,) = services["backend"]["networks"]["default"]["aliases"]
    assert "." in alias  # or Label Studio makes no webhook
    assert services["backend"]["environment"]["ML_BACKEND_URL"] == f"http://{alias}:9090"
