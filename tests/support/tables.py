"""Cases kept as text: one a line, with bars between the cells."""


def rows(table):
    lines = (line for line in table.strip().splitlines() if not line.startswith("#"))
    return [tuple(cell.strip() for cell in line.split("|")) for line in lines]
