import pytest

from wakeful.local.moto.template import Resolver, TemplateError, parse

DOCUMENT = parse("""
Parameters:
  Size: {Type: Number, Default: 0}
  Names: {Type: CommaDelimitedList, Default: "a, b"}
  Required: {Type: String}
Conditions:
  Small: !Equals [!Ref Size, "0"]
  Large: !Not [!Condition Small]
  Either: !Or [!Condition Large, !And [!Condition Small, !Condition Small]]
""")


def resolve(text):
    resources = {"Queue": {"Ref": "url", "Arn": "arn"}}
    return Resolver(DOCUMENT, {"AWS::Region": "here"}, resources.__getitem__).resolve(parse(text))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("!Ref Queue", "url"),
        ("!GetAtt Queue.Arn", "arn"),
        ("Fn::GetAtt: [Queue, Arn]", "arn"),
        ("!Sub ${AWS::Region}/${Queue.Arn}/${Size}/${!kept}", "here/arn/0/${kept}"),
        ("!Sub ['${x}', {x: !Ref Queue}]", "url"),
        ("!Join ['-', !Ref Names]", "a-b"),
        ("!Select [1, !Split [':', 'a:b']]", "b"),
        ("!If [Large, !Ref Absent, small]", "small"),
        ("!If [Either, one, none]", "one"),
        ("{a: !Ref 'AWS::NoValue', b: [1, !Ref 'AWS::NoValue']}", {"b": [1]}),
    ],
)
def test_intrinsic_functions_are_evaluated_with_the_defaults(text, value):
    assert resolve(text) == value


@pytest.mark.parametrize(
    ("text", "named"),
    [("!Ref Required", "Required"), ("!GetAtt Queue.Size", "Queue.Size"), ("!ImportValue x", "ImportValue")],
)
def test_what_cannot_be_evaluated_is_named(text, named):
    with pytest.raises(TemplateError, match=named):
        resolve(text)
