"""What a column's name says about it. The patterns match the whole of `words_of` a name, unless said."""

import re

_OWNERS = (
    "customer|cust|client|user|member|account|acct|order|invoice|product|item|patient|employee|emp|row|record"
    "|student|person|subject|transaction|session|store|vendor|supplier|policy|ticket|card|loan|case|device"
    "|kunden|artikel|auftrags|bestell|rechnungs|konto|personal|mitglieds|klant"
)
_PEOPLE = "customer|cust|client|user|member|patient|employee|student|person|passenger|respondent"
_NUMBER_OF = "n|no|nº|num|n[uú]m[eé]ro|numer|nr|code|c[oó]digo|codice|код|номер"
_OWNED_BY = "cliente?|klienta|commande|facture|factura|pedido|клиента|заказа|товара|сч[её]та|договора|карты"

ID = re.compile(
    r"(.* )?(id|uuid|guid|identifier|identifiant|идентификатор|ssn|isbn|ean|upc|gtin|barcode|sku|iban|imei)"
    rf"|id .*|({_OWNERS}) ?(id|key|no|nr|code|nummer)|({_NUMBER_OF}) (de |del |do )?({_OWNED_BY})"
)
# Small numbers under such a name are a customer's first, second or third order.
LONG_ID = re.compile(rf"({_OWNERS}) ?(number|num|#)")
NUMBERING = re.compile(
    r"(.* )?(no|nr|num|number|key|serial|ref|reference|номер|编号|番号)|.*nummer"
    r"|index|idx|row|rownames?|index level 0|#|acct|customer|client|user|patient"
)
PHONE = re.compile(
    r"(.* )?(phone|t[eé]l[eé](phone|fono?|fone)|tel|mobile|cellphone|contact|fax|телефон)"
    r"( ?(no|nr|number|nummer))?"
)
CODE = re.compile(r"(.* )?(zip\d?|zipcode|postcode|postalcode|postal|plz|postleitzahl|fips|code)")
LABEL = re.compile(r"(.* )?(code|version|ver|release|build|revision|section|chapter|ref|reference|serial)")

_DAYS = "date|datetime|dob|born|created|updated|joined|signup|fecha|дата"
DAY = re.compile(rf"(.* )?({_DAYS})|.*datum|(date|fecha|дата) .*")
MOMENT = re.compile(rf"(.* )?({_DAYS}|timestamp|time|ts|epoch|at|registered|modified|login|seen)( m?s)?")
MONTH = re.compile(r"(.* )?(month|period|yearmonth|yyyymm)")

MEASURE = re.compile(  # anywhere in the name
    r"\b(age|years?|score|price|income|salary|amount|weight|height|count|temp\w*|x|y|z|days|hours|minutes"
    r"|length|width|depth|distance|duration|size|speed|mass|area|volume|revenue|sales|spend\w*|cost|balance"
    r"|quantity|value|kg|km|cm|mm|cap|capitali[sz]ation|assets|debt|gdp|budget|turnover|profit|bytes"
    r"|usd|eur|gbp|jpy|krw|idr|vnd|inr|cny)\b"
)
PRICE = re.compile(r"\b(prices?|msrp|fees?|fares?|costs?|tariff|preis|prix|precio|цена)\b")  # anywhere
PERSON = re.compile(
    rf"((first|last|full|given|family|middle|contact|{_PEOPLE}) ?)?name|surname|forename|e ?mail( address)?"
    r"|(street |home )?address"
)

# These are found anywhere in a name, and what is left of it says which place is meant.
LATITUDE = re.compile(r"latitud(?:ine|e)?|breitengrad|широта|(?<![a-z])lat(?![a-z])")
LONGITUDE = re.compile(r"longitud(?:ine|e)?|längengrad|долгота|(?<![a-z])(?:lon|lng|long)(?![a-z])")
COMPASS = re.compile(r"\b([nsewxy]|north|east)\b")
NO_PLACE = re.compile(
    r"\b(acc\w*|vel\w*|speed|force|g|err\w*|std|sd|delta|diff\w*|offset|rad|radians|norm\w*|scaled)\b"
)


def words_of(name: str) -> str:
    """`CustomerID` and `customer_id` both give `customer id`."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
