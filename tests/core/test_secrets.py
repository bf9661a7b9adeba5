import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ipet_desktop.core.secrets import HIDDEN, keep_secret, mask

RANDOM = "q7Xv2Lm9" + "Rt4Kp8Zw" + "3Nb6Yc1H" + "d5Fg0JsA" + "e2Ui7Oo4"
HEX = "9f86d081" + "884c7d65" + "9a2feaa0" + "c55ad015"
PEM = "-----{} RSA PRIVATE" + " KEY-----"
TOKENS = [
    *(prefix + RANDOM for prefix in ("ghp_", "github_pat_11", "glpat-", "sk-ant-api03-", "sk-")),
    *(prefix + RANDOM for prefix in ("sk-proj-", "sk_live_", "AIzaSy", "hf_", "npm_", "gsk_")),
    *(prefix + HEX for prefix in ("sk-", "ipet_", "tk_", "dop_v1_", "shpat_", "dapi", "SCT1234T")),
    "xoxb-" + "1234567890-" + RANDOM,
    "AKIA" + "Q7XV2LM9RT4KP8ZW",
    "eyJ" + f"hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{RANDOM}",
    "123456789:" + f"AA{RANDOM[:33]}",
    "SG." + f"{RANDOM[:22]}.{RANDOM}",
]
# What stands between ⟦ and ⟧ must go, and the rest must stay.
SECRET = r"""
PGPASSWORD=⟦hunter2⟧ psql -h db -U app
PGPASSWORD=⟦swordfish⟧ psql
export DB_PASSWORD="⟦correct horse battery⟧" && make
export DB_PASS='⟦it is $afe⟧'
MYSQL_PWD=⟦p@ss;w0rd&x⟧ mysql
POSTGRES_PASSWORD=⟦password⟧
PASSWORD=⟦$3cr3t!⟧
+STRIPE_KEY=⟦abcdef⟧↵-SESSION_SECRET=⟦old⟧↵ DEBUG=true
AWS_SECRET_ACCESS_KEY=⟦RANDOM⟧
docker run -e REDIS_PASSWORD=⟦letmein⟧ -p 80:80 app
$env:API_TOKEN = "⟦abc def⟧"
${DB_PASSWORD:-⟦hunter2⟧}
ENV DB_PASSWORD ⟦hunter2⟧
db:↵  password: ⟦swordfish⟧↵  host: db
+  password: ⟦correct horse battery staple⟧↵+  port: 5432
  client_secret: ⟦HEX⟧ # rotated
private_key: |↵  ⟦line one↵  line two⟧↵next: 1
- name: DB_PASSWORD↵  value: ⟦swordfish⟧
api_key = "⟦abc 123⟧"
password = ⟦swordfish⟧
spring.datasource.password=⟦swordfish⟧
const apiKey: string = '⟦abcdefgh⟧';
password := "⟦a\"b c⟧"
connect(host="db", password="⟦swordfish⟧")
config["secret"] = "⟦swordfish⟧"
define('DB_PASSWORD', '⟦swordfish⟧');
user.setPassword("⟦hunter2⟧")
requests.get(url, auth=("bob", "⟦swordfish⟧"))
<password>⟦swordfish⟧</password>
Server=db;User Id=sa;Password=⟦hunter2⟧;Encrypt=true
Server=db;Uid=sa;Pwd=⟦swordfish⟧;
//registry.example.com/:_authToken=⟦HEX⟧
ALTER USER app WITH PASSWORD '⟦swordfish⟧';
CREATE USER app IDENTIFIED BY '⟦swordfish⟧';
machine example.com login bob password ⟦swordfish⟧
aws configure set aws_secret_access_key ⟦HEX⟧
tool --password ⟦swordfish⟧ --verbose
tool --password "⟦two words⟧" --verbose
tool --token=⟦abc⟧ --api-key ⟦HEX⟧
tool --key ⟦HEX⟧
["tool", "--password", "⟦swordfish⟧"]
kubectl create secret generic db --from-literal=password=⟦swordfish⟧
mysql -u root -p⟦swordfish⟧ shop
mysqldump -uroot -p'⟦two words⟧' shop
curl -u admin:⟦swordfish⟧ https://example.com
curl -su 'admin:⟦two words⟧' https://example.com
curl -u ⟦HEX⟧: https://example.com
curl -X POST \↵  --user admin:⟦swordfish⟧ https://example.com
curl -d 'user=bob&password=⟦swordfish⟧&next=1' https://example.com
sshpass -p ⟦swordfish⟧ ssh -p 22 host
docker login -u bob -p ⟦swordfish⟧ example.com
redis-cli -h cache -a ⟦swordfish⟧ ping
echo ⟦swordfish⟧ | sudo -S make install
openssl enc -aes256 -pass pass:⟦swordfish⟧ -in a
curl -H "Authorization: Bearer ⟦abcdef⟧" https://example.com
curl -H 'authorization: Basic ⟦Ym9iOnB3⟧' https://example.com
curl -H "Authorization: ⟦HEX⟧" https://example.com
curl -H "X-Api-Key: ⟦abcdefgh⟧" https://example.com
curl -H "PRIVATE-TOKEN: ⟦HEX⟧" https://example.com
curl -H "Cookie: ⟦sid=abc; theme=dark⟧" https://example.com
postgres://app:⟦hunter2⟧@db:5432/shop
redis://:⟦p@ss/w#rd⟧@cache:6379/0
https://⟦HEX⟧@errors.example.com/42
https://example.com/v1?user=bob&api_key=⟦abcdef⟧&page=2
https://example.com/v1?key=⟦abc123⟧&sig=⟦a%2Bb9⟧
https://example.com/cb#access_token=⟦abc123⟧
https://hooks.slack.com/services/⟦T01/B02/abcdef⟧
https://discord.com/api/webhooks/⟦123/abc-def⟧
https://example.com/webhook/⟦HEX⟧
{"user": "bob", "password": "⟦two words⟧", "n": 1}
{"accessToken":"⟦abc⟧","password":⟦123456⟧}
{\"password\": \"⟦two words⟧\", \"n\": 1}
{"content": "A=1\nTOKEN=⟦abc⟧\nB=2"}
{"headers": {"Authorization": "Bearer ⟦abcdef⟧"}}
The password is ⟦hunter2⟧.
The password is ⟦swordfish⟧.
The password for the staging database is `⟦two words⟧`, as before.
I set the admin password to ⟦Tr0ub4dor&3⟧ and restarted.
Log in with password ⟦hunter2⟧ please
Your API key is ⟦HEX⟧
Use the token `⟦HEX⟧` for now
**Password:** ⟦hunter2⟧
- **API key**: `⟦HEX⟧`
| password | ⟦hunter2⟧ |
数据库密码是⟦hunter2⟧，请保存。
密码：⟦swordfish⟧
密码是 ⟦123456⟧ 请记住
密碼為「⟦我的 口令⟧」
管理员密码已重置为 `⟦abc⟧`。
令牌：⟦HEX⟧
新的 token 是 ⟦HEX⟧。
+SMTP_PASS=⟦two words⟧
PASSWORD=⟦中文密码123⟧ run
password: ⟦john.smith⟧
pw: ⟦hunter2⟧
tool --token ⟦abc⟧
curl -H 'X-Api-Key: ⟦live-key-value⟧' https://example.com
The password is ⟦correct-horse-battery⟧.
Here it is: ⟦RANDOM⟧
DB_PASSWORD_RO=⟦swordfish⟧ TOKEN_GITHUB=⟦HEX⟧ ADMINPASS=⟦swordfish⟧ CREDS=bob:⟦swordfish⟧
PASSWORD＝⟦hunter2⟧
set -x PGPASSWORD ⟦swordfish⟧
#define WIFI_PASSWORD "⟦swordfish⟧"
process.env.JWT_SECRET || '⟦swordfish⟧'
{ user: 'bob', pass: '⟦swordfish⟧' }
{"key":"DB_PASSWORD","value":"⟦swordfish⟧"}
{"password":↵  "⟦swordfish⟧"}
<key>Password</key><string>⟦swordfish⟧</string>
smtp.login("bob@example.com", "⟦swordfish⟧")
page.fill("#password", "⟦swordfish⟧")
net user bob ⟦swordfish⟧ /add
signtool sign /f a.pfx /p ⟦swordfish⟧ a.exe
security unlock-keychain -p ⟦swordfish⟧ login.keychain
sqlplus scott/⟦swordfish⟧@orcl
smbclient -U bob%⟦swordfish⟧ //files/share
http -a bob:⟦swordfish⟧ example.com
az keyvault secret set --name db --value ⟦swordfish⟧
sudo -S ls <<< "⟦swordfish⟧"
echo ⟦swordfish⟧ | gh secret set DB
echo "⟦db:5432:shop:app:swordfish⟧" >> ~/.pgpass
postgres:\/\/app:⟦swordfish⟧@db\/shop
https://example.com/cb?code=⟦HEX⟧&state=1
cat > app/.env <<'EOF'↵⟦MAIL=swordfish↵B=2⟧↵EOF↵make
cat <<EOF > ~/.pgpass↵⟦db:5432:shop:app:swordfish⟧↵EOF
Login: admin / ⟦hunter2⟧
The new password is:↵↵```↵⟦hunter2⟧↵```
| User | Password |↵|---|---|↵| admin1 | `⟦hunter2⟧` |↵| bob | none |
It is ⟦ghp\_HEX⟧
"""
READABLE = r"""
git checkout HEXa1b2c3d4 && git show 332a141
image@sha256:HEXHEX
request 123e4567-e89b-12d3-a456-426614174000 failed
/home/bob/work/api/src/auth/token_store.py:42
C:\Users\bob\AppData\Local\Temp\secret-notes.txt
cat /etc/passwd ~/.ssh/id_rsa secrets/password.txt
src/components/UserProfileSettings2FA/OAuth2CallbackHandlerV2.tsx
PGPASSWORD=$DB_PASSWORD psql
PGPASSWORD="${DB_PASSWORD}" psql
export TOKEN=$(cat token.txt)
token: ${{ secrets.GITHUB_TOKEN }}
curl -H "Authorization: Bearer $TOKEN" -u "$USER:$PASS" https://example.com
postgres://app:${PASSWORD}@db/shop
GOOGLE_APPLICATION_CREDENTIALS=/etc/app/key.json PWD=/home/bob
password = os.environ["DB_PASSWORD"]
connect(password=db_password, token=self.token)
def login(user: str, password: str) -> None:
password = input("Password: ")
if password == other: max_tokens=4096
tool --password-file secret.txt --token <token> --password --verbose
docker login --password-stdin; docker run -u 1000:1000 -p 8080:80 app
mkdir -p build && ssh -p 2222 host && mysql -u root -p shop
git push -u origin main:main; rsync -u host:/srv/app .
git clone git@example.com:team/app.git ssh://git@example.com:22/app
http://localhost:3000/@bob?page=2&sort=key
https://example.com/team/app/commit/HEXa1b2c3d4
pip install sk-learn task-runner; npm_config_cache=1 hf_hub_download
The password is wrong, and the token is expired.
The password is stored in the keychain. The key is to retry.
Should I reset the password or rotate the API key?
Added a --password flag and token refresh.
PASS: test_login2, tokens: 1500, key: name
密码是否正确？密码是必填项，密钥在 config.toml 里。
TOKEN_LIMIT=4096 PASSWORD_MIN_LENGTH=8 DB_PASSWORD_FILE=db LED_PIN=13
kubectl get secret db-creds-v2 -n prod
docker run -u node:node app
cat > notes.txt <<EOF↵Remember the milk↵EOF
"jsonwebtoken": "^9.0.2", "next-auth": "^4.24.5"
Should I pin to v18? The cache key is 3f9c2ab81d
echo done > build/tokens.log; echo "PORT=80" >> .env
password:↵  minLength: 8
| Model | Tokens |↵|---|---|↵| small | 1500 |
A file that starts with -----BEGIN PRIVATE KEY----- is refused.
"""


def cases(table):
    table = table.replace("RANDOM", RANDOM).replace("HEX", HEX)
    return [line.replace("↵", "\n") for line in table.strip().split("\n")]


def as_typed(case):
    return case.replace("⟦", "").replace("⟧", "")


@pytest.mark.parametrize("case", cases(SECRET))
def test_a_secret_goes_and_the_rest_stays(case):
    first, *others = case.split("⟦")
    expected = HIDDEN.join([first, *(part.partition("⟧")[2] for part in others)])
    assert mask(as_typed(case)) == expected
    assert mask(expected) == expected


@pytest.mark.parametrize("text", cases(READABLE))
def test_what_is_no_secret_stays_readable(text):
    assert mask(text) == text


@pytest.mark.parametrize("token", TOKENS)
def test_a_token_is_known_by_its_shape_even_when_cut_short(token):
    assert mask(f"Done: **{token}**, 用{token}吧") == f"Done: **{HIDDEN}**, 用{HIDDEN}吧"
    for size in range(18, len(token)):
        assert token[10:size] not in mask(f"Deploy with {token[:size]}…")


@pytest.mark.parametrize("prefix", ["", "+", "    "])
def test_a_private_key_goes_whole_or_cut(prefix):
    lines = [PEM.format("BEGIN"), HEX * 2, HEX * 2, "abc=", PEM.format("END")]
    block = "\n".join(prefix + line for line in lines)
    for text in (block, json.dumps(block), block[:120] + "…", " ".join(block.split())[:110]):
        assert HEX[:6] not in mask(text)
        assert "abc=" not in mask(text)


def test_a_value_from_the_settings_goes_whatever_it_looks_like():
    keep_secret("test", ["my-own-topic", "x"])
    assert mask("x is my-own-topic, or my-own-to…") == f"x is {HIDDEN}, or {HIDDEN}…"
    keep_secret("test", [])
    assert mask("my-own-topic") == "my-own-topic"


PIECES = sorted({word for case in cases(SECRET) for word in as_typed(case).split()})


@given(st.lists(st.sampled_from([*PIECES, *" \n\"'=:…", HIDDEN])), st.sampled_from(["", " "]))
def test_masking_twice_changes_nothing_more(pieces, gap):
    masked = mask(gap.join(pieces))
    assert mask(masked) == masked
