"""SemEval's lists of categories (Pontiki et al., 2014 to 2016). The descriptions are ours."""

from collections.abc import Mapping
from typing import Final

from db.records import Category

_ENTITIES: Final = {
    "RESTAURANT": "The restaurant as a whole",
    "FOOD": "The food",
    "DRINKS": "The drinks",
    "AMBIENCE": "The room and its atmosphere",
    "SERVICE": "The staff and their service",
    "LOCATION": "The location and the view",
    "HOTEL": "The hotel as a whole",
    "ROOMS": "The rooms",
    "ROOMS_AMENITIES": "What a room is equipped with",
    "FACILITIES": "Shared facilities, such as a pool or parking",
    "FOOD_DRINKS": "Food and drinks",
}
_LAPTOP_ENTITIES: Final = {
    "LAPTOP": "The laptop as a whole",
    "DISPLAY": "The screen",
    "KEYBOARD": "The keyboard",
    "MOUSE": "The mouse or touchpad",
    "MOTHERBOARD": "The motherboard",
    "CPU": "The processor",
    "FANS_COOLING": "Fans and cooling",
    "PORTS": "The ports",
    "MEMORY": "The memory",
    "POWER_SUPPLY": "The charger and its cord",
    "OPTICAL_DRIVES": "The disc drive",
    "BATTERY": "The battery",
    "GRAPHICS": "The graphics",
    "HARD_DISC": "The storage",
    "MULTIMEDIA_DEVICES": "Speakers, microphone and camera",
    "HARDWARE": "Other hardware",
    "SOFTWARE": "Applications",
    "OS": "The operating system",
    "WARRANTY": "The warranty",
    "SHIPPING": "Delivery",
    "SUPPORT": "Customer support",
    "COMPANY": "The maker",
}
_ATTRIBUTES: Final = {
    "GENERAL": "in general",
    "PRICE": "price and value",
    "PRICES": "prices and value",
    "QUALITY": "quality",
    "STYLE_OPTIONS": "presentation, portions and choice",
    "DESIGN_FEATURES": "looks, size and features",
    "CLEANLINESS": "cleanliness",
    "COMFORT": "comfort",
    "OPERATION_PERFORMANCE": "speed, and how well it works",
    "USABILITY": "ease of use",
    "PORTABILITY": "ease of carrying",
    "CONNECTIVITY": "connections to networks and devices",
    "MISCELLANEOUS": "anything else",
}


def _paired(attributes: Mapping[str, str]) -> tuple[Category, ...]:
    """Each key is some entities, and its value the attributes that they take."""
    entities = _ENTITIES | _LAPTOP_ENTITIES
    return tuple(
        Category(f"{entity}#{attribute}", f"{entities[entity]}: {_ATTRIBUTES[attribute]}")
        for some, taken in attributes.items()
        for entity in some.split()
        for attribute in taken.split()
    )


SEMEVAL_LISTS: Final[Mapping[str, tuple[Category, ...]]] = {
    "Restaurants, 2014": (
        Category("food", "The food and drinks"),
        Category("service", _ENTITIES["SERVICE"]),
        Category("price", "Prices and value"),
        Category("ambience", _ENTITIES["AMBIENCE"]),
        Category("anecdotes/miscellaneous", "Anything else"),
    ),
    "Restaurants, 2016": _paired(
        {
            "RESTAURANT": "GENERAL PRICES MISCELLANEOUS",
            "FOOD DRINKS": "PRICES QUALITY STYLE_OPTIONS",
            "AMBIENCE SERVICE LOCATION": "GENERAL",
        }
    ),
    "Hotels, 2015": _paired(
        {
            "HOTEL ROOMS ROOMS_AMENITIES FACILITIES": (
                "GENERAL PRICES DESIGN_FEATURES CLEANLINESS COMFORT QUALITY MISCELLANEOUS"
            ),
            "FOOD_DRINKS": "PRICES QUALITY STYLE_OPTIONS MISCELLANEOUS",
            "SERVICE LOCATION": "GENERAL",
        }
    ),
    "Laptops, 2016": _paired(
        {
            " ".join(_LAPTOP_ENTITIES): (
                "GENERAL PRICE QUALITY DESIGN_FEATURES OPERATION_PERFORMANCE USABILITY "
                "PORTABILITY CONNECTIVITY MISCELLANEOUS"
            )
        }
    ),
}
