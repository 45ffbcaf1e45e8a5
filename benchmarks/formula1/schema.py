"""Keys and links. Featuretools reads these too, in an environment that has no dbt."""

KEYS = {
    "circuits": "circuitId",
    "constructors": "constructorId",
    "drivers": "driverId",
    "status": "statusId",
    "races": "raceId",
    "results": "resultId",
    "qualifying": "qualifyId",
    "driver_standings": "driverStandingsId",
    "constructor_results": "constructorResultsId",
    "constructor_standings": "constructorStandingsId",
}
PARENTS = {
    "races": ["circuits"],
    "results": ["races", "drivers", "constructors", "status"],
    "qualifying": ["races", "drivers", "constructors"],
    "driver_standings": ["races", "drivers"],
    "constructor_results": ["races", "constructors"],
    "constructor_standings": ["races", "constructors"],
}
# Drivers were given a number and a code in later decades, so these say who was still to be racing then.
IGNORED = {"drivers": ["number", "code"]}
