"""Model-labelled texts to block, by kind, and to pass. Every person and value is invented.

Credentials are put together at import, so that no scanner takes this file for a leak.
"""

from pathlib import Path

R = "q7Lm2Xv9Bt4Rz8Kd1Wn6Hs3Jp5Yc0Fg" + "Ua7Ne2Vi9Ox4Tb"
HEX = "9d1f4c7e2a8b5036" + "e4c1b7a90d3f6285"
PW = "Tr0ub" + "4dor&3"
PEM = "-----BEGIN RSA " + "PRIVATE KEY-----"


def lines(text):
    return [line.replace("\\n", "\n").replace("\\t", "\t") for line in text.strip().splitlines()]


TOKENS = [
    "sk-" + R,
    "sk-" + "ant-api03-" + R,
    "sk-" + "proj-" + R,
    "sk-" + "or-v1-" + HEX * 2,
    "AKIA" + "Q3VTNW5ZR2KD7HXB",
    "ghp" + "_" + R[:36],
    "github" + "_pat_11A" + R,
    "glpat" + "-" + R[:20],
    "xox" + "b-2048104-4096208-" + R[:24],
    "https://hooks.slack" + ".com/services/T0A1B2C3/B4D5E6F7/" + R[:24],
    "sk" + "_live_" + R[:24],
    "AIza" + R[:35],
    "SG" + "." + R[:22] + "." + R[:43],
    "npm" + "_" + R[:36],
    "hf" + "_" + R[:34],
    "eyJ" + "hbGciOiJIUzI1NiJ9.eyJ" + "zdWIiOiI0MiJ9." + R,
    "$2b" + "$12$" + (R * 2)[:53],
    "1234509876" + ":AA" + R[:33],
    f"{PEM}\n{R}\n{R}\n-----END RSA PRIVATE KEY-----",
]

CREDENTIAL = lines(f"""
The admin password is {PW}. Should we rotate it?
The password for the staging database is {PW}
Our wifi password is sunshine. Change it?
The root password is password123, is that bad?
I changed the password to {PW} yesterday.
Log in with username admin and password {PW} to see.
Use admin / {PW} as the login: ops / {PW}
{PW} is the admin password.
The passphrase is "correct horse battery staple".
Password for prod: {PW}
**Password:** {PW}
password: swordfish
pwd={PW}
DB_PASS={PW}
DB_PASSWORD=swordfish
export PGPASSWORD='{PW}'
password = "hunter2"
password: str = "{PW}"
{{"db": {{"password": "{PW}"}}}}
config["password"] = "{PW}"
<password>{PW}</password>
<add key="Password" value="{PW}"/>
- name: DB_PASSWORD\\n  value: {PW}
Server=db;User Id=sa;Password={PW};Database=x
Should we move postgres://app:{PW}@db.example.com/orders?
redis://:{R[:12]}@cache:6379/0
mongodb+srv://ops:swordfish@cluster0.example.net
aws_secret_access_key = {R[:20]}/{R[20:39]}
api_key = "{HEX}"
API key: {HEX}
Our API key is {R[:24]}. Rotate?
The Datadog token for prod is {HEX}
client_secret: {R[:10]}~{R[10:30]}
SECRET_KEY = 'django-insecure-{R[:20]}#$({R[20:30]}'
JWT_SECRET=s3cr3tV4lue
AccountKey={R}==;EndpointSuffix=core.windows.net
https://api.example.com/v1?user=1&access_token={R}
Authorization: Bearer {R}
Authorization: Basic YWRtaW46aHVudGVyMg==
Cookie: sessionid={HEX}
curl -u admin:{PW} https://example.com
mysql -u root -p{PW} shop
deploy --password {PW}
CREATE USER app IDENTIFIED BY '{PW}';
machine example.com login ops password {PW}
The PIN is 4821.
The admin's passphrase is purple monkey dishwasher.
password: monkey
The door code is 90817, should we change it?
La contraseña es {PW}
seed phrase: apple river stone cloud maple tiger piano orbit lemon frost candle wagon
user,password\\nops,{PW}
| Service | API key |\\n|---|---|\\n| Maps | {HEX} |
{PEM}\\nMIIE...
Our DB creds are root:Sup3rS3cret!. Rotate?
Use the key {HEX} to call the API. Should we keep it?
The service account's password, Wint3r2026!, was emailed around. Reset it?
Is Summer2026! a strong enough password for our admin account?
Password - Blue$ky42
wifi pw is Guest#2026
The VPN passcode: 88213409
username: ops, password: letmein
My password is correct-horse-battery-staple
The password is 'letmein'.
the password is qwerty. ok?
The password's Hunt3r22
Twilio auth token {HEX} leaked, rotate?
secret = {R[:28]}
STRIPE_KEY={R[:30]}
OPENAI_KEY="{R[:30]}"
x-api-key: {R[:24]}
The AWS secret is {R[:13]}/K7MDENG/{R[13:31]}
amqp://guest:{PW}@rabbit.internal
jdbc:mysql://db/app?user=root&password=Pa55word
The prod DB password is hunter2. Should we change it?
Root login is root / Pa$$w0rd99, should we disable it?
We use the token {R[:32]} for CI. Rotate?
Should we commit AWS_SECRET_ACCESS_KEY={R[:40]} to the repo?
db_password: "S3cure pass phrase 9"
smtp://mailer:{R[:12]}@mail.example.com:587
PASSWORD = Winter2026
Should we keep using the password Monkey123 for the router?
My passcode is 884422.
The password is: 'opensesame'
Credentials: admin:Passw0rd
login is admin, pw {PW}
We use letmein123 for the admin password everywhere
use admin / Pr0d!2027 to get into grafana
\x1b[1;32m{TOKENS[5]}\x1b[0m
the vpn shared secret is {PW}
postgres://app:supersecret@db.acme.io/app
postgres://admin:admin@db.acme.io/app
postgres://app:testpass1@staging.acme.io/app
postgres://app:{PW}@localhost/app
postgresql+asyncpg://app:p%40ssing@10.2.0.4:5432/app
app:sunshine@tcp(db.acme.io:3306)/app
app:sunshine@db.acme.io:5432/app
jdbc:oracle:thin:app/sunshine@db.acme.io:1521:orcl
jdbc:postgresql://db.acme.io/app?user=app&password=running&ssl=true
jdbc:sqlserver://db.acme.io:1433;databaseName=app;user=sa;password=running
Driver={{ODBC Driver 18}};Server=db.acme.io;Uid=app;Pwd=sunshine;
Server=db.acme.io;Database=app;User Id=app;Password=running;
host=db.acme.io user=app password=sunshine dbname=app
cache.acme.io:6380,password={R[:20]}=,ssl=True
postgres://app:p4ss/w0rd@db.acme.io/app
Password=sunshine;User ID=ops;Server=db
Server=db;Uid=app;Pwd={{sun;shine}};
Host=db.acme.io;Username=app;Password='sun shine'
The prod password is Password123! and tests are failing
The conference room safe PIN is 4821
On localhost the password is {PW}
"password": "Passwort2026!"
""")


def texts(name):
    return lines((Path(__file__).with_name("texts") / f"{name}.txt").read_text(encoding="utf-8"))


BLOCK = {
    "credential": [f"Should we rotate {token} now?" for token in TOKENS] + CREDENTIAL,
    **{kind: texts(kind) for kind in ("identifier", "pay", "health", "disclosure", "confidential")},
}
PASS = [*texts("harmless"), *texts("look_alikes"), f'if line.startswith("{PEM}"):', f"sha256: {HEX}{HEX}"]
