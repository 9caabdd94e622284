import base64
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldtape import cassettes
from fieldtape.cassettes.model import UNDATED, Event, InboundRequest, Interaction, Outcome, Source
from fieldtape.cassettes.redaction.masking import Masker


def capture(project, text, *flags):
    said = project.fieldtape(
        "capture", "inbound", "m", "--lines", *flags, input=text.encode(), text=False
    ).stderr
    return cassettes.load("m").interactions, said.decode()


def masked(text, *fields):
    message = Interaction(
        "inbound", InboundRequest(), (Event(0, "body", text.encode()),), Outcome(), UNDATED, Source()
    )
    return Masker(fields, b"key").message(message).body.decode()


def form(text):
    return re.sub(r"[^\W\d]", "a", re.sub(r"\d", "0", text))


def test_lines_as_people_save_them(project):
    messages, _ = capture(project, '\ufeff{"a": 1.10}\r\n\r\nnot JSON\n[1]')
    assert [each.message for each in messages] == [{"a": 1.1}, "not JSON", [1]]
    assert messages[0].body == b'{"a": 1.10}'


def test_distinct_tells_address_forms_apart_and_not_ids_times_or_prose(project):
    rows = [
        ("15551234567@s.whatsapp.net", "3EB0A1F2", "2026-01-02T03:04:05Z", "hi there"),
        ("4915112345678@s.whatsapp.net", "12345678", "2026-01-03T03:04:05.123Z", "https://example.com"),
        ("447700900123@s.whatsapp.net", "wamid.HBg=", "2026-01-04T03:04:05Z", "42"),
        ("123456789012345@lid", "ABCDEFAB", "2026-01-05T03:04:05Z", ""),
    ]
    lines = (json.dumps(dict(zip(("from", "id", "at", "text"), row, strict=True))) for row in rows)
    messages, said = capture(project, "\n".join(lines), "--distinct")
    assert [each.message["from"].partition("@")[2] for each in messages] == ["s.whatsapp.net", "lid"]
    assert "new shape 2: like shape 1, but $.from is address <digits>@lid" in said


def test_masks_are_equal_within_a_capture_and_differ_between_two(project):
    text = '{"from": "15551234567@s.whatsapp.net"}\n{"text": "I am +1 555 123 4567, ann@acme.io"}'
    [one, two], said = capture(project, text)
    assert one.message["from"][:11] == re.sub(r"\D", "", two.message["text"]) != "15551234567"
    assert (two.redacted, "masked email, phone" in said) == (("mask:email", "mask:phone"), True)
    assert capture(project, text)[0][0].body != one.body
    assert b"\n".join(each.body for each in capture(project, text, "--no-mask")[0]).decode() == text


@pytest.mark.parametrize(
    ("text", "gone"),
    [
        ('{"from": "15551234567", "text": "so 15551234567"}', "5551234567"),
        ('{"contact": {"phoneNumber": 4915112345678}}', "15112345678"),
        ("From=whatsapp%3A%2B15551234567&To=a", "5551234567"),
        ("email=ann.lee%40acme-corp.io", "ann.lee acme"),
        (r'{"text": "hi\nann.lee@gmail.com"}', "ann.lee"),
        (r'{"a": "\u002b15551234567", "b": "j\u00fcrgen\u0040acme.de"}', "5551234567 rgen acme"),
        ("ring (555) 123-4567, 555-987-6543 or 07700 900123.", "123-4567 987-6543 900123"),
        ("15551234567:12@s.whatsapp.net 15557654321-1600000000@g.us", "5551234567 5557654321"),
        ("tel:+1-555-123-4567, Jürgen <jürgen@acme.de>", "123-4567 jürgen"),
        ('2026-01-05 INFO {"phone": "12025550143"} mobile=12025550144', "2025550143 2025550144"),
        (r'{"Message": "{\"wa_id\": \"12025550143\"}"}', "2025550143"),
        ("请联系ann@acme.io或+8613812345678谢谢", "ann acme 13812345678"),
        (
            "wa.me/447700900123 <Phone>12025550143</Phone> +1 650 555 1234: 12345678@acme.io",
            "7700900123 0143 1234: acme",
        ),
        ("call.+15551234567 or me+15557654321", "5551234567 5557654321"),
    ],
)
def test_details_are_masked_in_their_own_form(text, gone):
    new = masked(text)
    assert (len(new), [each for each in gone.split() if each in new]) == (len(text), [])
    assert form(json.dumps(json.loads(new), ensure_ascii=False) if text[0] == "{" else new) == form(
        json.dumps(json.loads(text), ensure_ascii=False) if text[0] == "{" else text
    )


def test_what_is_no_detail_stays():
    text = (
        '{"id": "123456789012", "at": 1767225600, "on": "2026-01-02 03:04:05 +0100", "from": "2026-01-02", '
        '"url": "git@github.com:a/b.git", "v": "pkg@1.2.3", "img": "logo@2x.png", "ip": "192.168.100.2001", '
        '"uuid": "01234567-0123-4567-8901-123456789012", "day": "01-02-2026", "n": 1e+100000000}'
    )
    assert masked(text) == text
    assert masked(period := '{"from": 1680000000, "to": "25.12.2024", "a": {"to": 1000000}}') == period
    assert masked("Body=mail+me+at+ann%40gmail.com").startswith("Body=mail+me+at+")


def test_the_number_inside_a_whatsapp_message_id():
    inside = base64.b64encode(b"\x1c\x18\x0b16505551234\x15\x02\0\x12\x18\x14AB").decode()
    new = json.loads(masked(json.dumps({"from": "16505551234", "id": f"wamid.{inside}"})))
    assert base64.b64decode(new["id"][6:])[3:14].decode() == new["from"] != "16505551234"


def test_distinct_log_lines(project):
    lines = "a from 15551234567@s.whatsapp.net\nb from 15551234568@s.whatsapp.net\nc from 123456789012345@lid"
    assert [each.message[0] for each in capture(project, lines, "--distinct")[0]] == ["a", "c"]


def test_settings_add_fields():
    text = r'{"name": "Ann L\u00e9e", "user": {"home": {"zip": 12345, "tags": ["Blue"]}}, "home": "kept"}'
    new = json.loads(masked(text, "name", "$.user.home"))
    assert (form(new["name"]), new["home"], len(str(new["user"]["home"]["zip"]))) == ("aaa aaa", "kept", 5)
    assert not {"Ann", "Blue", "12345"} & set(re.findall(r"\w+", str(new)))


@given(
    st.dictionaries(
        st.sampled_from(["from", "name", "a"]),
        st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text('+@.01 aé\n\\"u%'),
    ),
    st.booleans(),
)
def test_json_stays_json(value, ascii_only):
    assert json.loads(masked(json.dumps(value, ensure_ascii=ascii_only), "name")).keys() == value.keys()


@pytest.mark.parametrize(
    "text",
    [
        '{"first_name": "Annika", "lastName": "Leeson", "street": "Elmwood 1", "text": "I am Annika."}',
        '{"contacts": [{"profile": {"name": "Annika Leeson"}}], "address": "12 Elmwood Road"}',
        '{"name": "Annika Leeson", "email": "", "shipping_address": {"line1": "Elmwood", "city": "Leeson"}}',
        "customer%5Bgiven-name%5D=Annika&ProfileName=Annika+Leeson&address_line_1=12+Elmwood",
        '<a:Customer Surname="Leeson"><a:Name lang="en">Annika</a:Name>'
        "<Street><![CDATA[Elmwood]]></Street></a:Customer>",
        "BEGIN:VCARD\nN:Leeson;Annika\nADR;TYPE=home:;;12 Elmwood;\nEND:VCARD",
    ],
)
def test_names_and_addresses_are_masked_in_their_own_form(text):
    new = masked(text)
    assert (form(new), re.findall("Annika|Leeson|Elmwood", new)) == (form(text), [])


def test_the_names_of_things_stay():
    text = (
        '{"name": "push", "repository": {"name": "app", "full_name": "acme/app"}, "file_name": "a.txt", '
        '"address": "10.0.0.1", "billing_address": {"country": "NO"}, "capacity": "5", "gzip": "yes"}'
    )
    assert masked(text) == text
