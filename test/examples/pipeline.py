# The part of examples/data-pipeline.txt that the scripted coder delivers.
import csv, json, sys
from collections import Counter
from datetime import datetime
from decimal import Decimal
from pathlib import Path

rows = list(csv.DictReader(open(sys.argv[1])))
out = Path(sys.argv[2])
out.mkdir(exist_ok=True)
accepted, seen = [], set()
for row in rows:
    duplicate = row["order_id"] in seen
    seen.add(row["order_id"])
    try:
        date = datetime.strptime(row["date"], "%d/%m/%Y" if "/" in row["date"] else "%Y-%m-%d")
        revenue = int(row["quantity"]) * Decimal(row["unit_price"])
    except ValueError:
        continue
    if not duplicate:
        accepted.append((date, revenue))
total = f"{sum(revenue for _, revenue in accepted):.2f}"
summary = {"read": len(rows), "accepted": len(accepted), "rejected": len(rows) - len(accepted), "revenue": total}
(out / "summary.json").write_text(json.dumps(summary))

# by month
months = Counter()
for date, revenue in accepted:
    months[f"{date:%Y-%m}"] += revenue
(out / "by_month.csv").write_text("month,revenue\n" + "".join(f"{m},{r:.2f}\n" for m, r in sorted(months.items())))
