-- A table store of format 1. Never edit it: every later faceup must open it as it is.
BEGIN TRANSACTION;
CREATE TABLE moves (
    table_id TEXT NOT NULL,
    number INTEGER NOT NULL,
    line TEXT NOT NULL,
    picked TEXT NOT NULL,
    stand_in INTEGER NOT NULL,
    PRIMARY KEY (table_id, number)
) WITHOUT ROWID;
INSERT INTO "moves" VALUES('aside',0,'draw','[]',0);
INSERT INTO "moves" VALUES('aside',1,'draw','[]',0);
INSERT INTO "moves" VALUES('duel',0,'10+3','[2, 1]',0);
INSERT INTO "moves" VALUES('duel',1,'recall 10','[14]',0);
INSERT INTO "moves" VALUES('duel',2,'fill 9 A','[]',0);
INSERT INTO "moves" VALUES('duel',3,'four K','[8, 9, 10, 11]',0);
INSERT INTO "moves" VALUES('duel',4,'end','[]',0);
INSERT INTO "moves" VALUES('shuffling',0,'time','[]',0);
INSERT INTO "moves" VALUES('shuffling',1,'elevens','[]',0);
INSERT INTO "moves" VALUES('shuffling',2,'gather','[2, 5]',0);
CREATE TABLE tables (id TEXT PRIMARY KEY, setup TEXT NOT NULL, clock REAL, visited REAL NOT NULL);
INSERT INTO "tables" VALUES('waiting','{"seats":[{"name":"Cy","agent":null,"key":"82166f0852ae23b5b3bba7fd9c270cea98715accf6d78a15f55e2a2f35a80267","wins":0,"rematch":false},{"name":"expert","agent":"expert","key":null,"wins":0,"rematch":false},{"name":null,"agent":null,"key":null,"wins":0,"rematch":false}],"deal":"format 1\ngame thirteen\nplayers 3\ndecks 2\nboard A A 7 2 Q 9 7 9 7 6 9 2 A * 4 K\n","seed":1877472470324305472,"clock":null,"pace":0.0,"listed":false,"winnable":false,"round":1,"first_state":0,"by_elevens":false,"photographed":false}',NULL,1800000000.0);
INSERT INTO "tables" VALUES('shuffling','{"seats":[{"name":"ann","agent":null,"key":"49915e0d7d4b402e3017d010bc1c0e83cac6c797d6c16e66340fe3268693a6a1","wins":0,"rematch":false}],"deal":"format 1\ngame patience\ncolumns 6s | 4c 2s | 8c 8s 9s | 3s 10s 5h 4s | 7s As 5s 6h 7h\npool 5c Ah 2h 8h 10d 3h 4h 9h 3c 7c 6c 9c 10c 9d 8d 7d 6d 5d 4d Ad 2d 3d 2c 10h Ac","seed":1,"clock":null,"pace":0.0,"listed":false,"winnable":false,"round":1,"first_state":0,"by_elevens":false,"photographed":false}',NULL,1800000000.0);
INSERT INTO "tables" VALUES('aside','{"seats":[{"name":"ann","agent":null,"key":"49915e0d7d4b402e3017d010bc1c0e83cac6c797d6c16e66340fe3268693a6a1","wins":0,"rematch":false}],"deal":"format 1\ngame patience\ncolumns 6s | 4c 2s | 8c 8s 9s | 3s 10s 5h 4s | 7s As 5s 6h 7h\npool 5c Ah 2h 8h 10d 3h 4h 9h 3c 7c 6c 9c 10c 9d 8d 7d 6d 5d 4d Ad 2d 3d 2c 10h Ac","seed":1,"clock":240.0,"pace":0.0,"listed":false,"winnable":false,"round":1,"first_state":0,"by_elevens":false,"photographed":true}',200.0,1800000000.0);
INSERT INTO "tables" VALUES('duel','{"seats":[{"name":"ann","agent":null,"key":"49915e0d7d4b402e3017d010bc1c0e83cac6c797d6c16e66340fe3268693a6a1","wins":0,"rematch":false},{"name":"bob","agent":null,"key":"81b637d8fcd2c6da6359e6963113a1170de795e4b725b84d1e0b4cfd9ec58ce9","wins":0,"rematch":false}],"deal":"game 13\nplayers 2\nboard 10 3 10 3 8 5 7 6 K K K K 9 4 * A\n","seed":1,"clock":null,"pace":0.0,"listed":true,"winnable":false,"round":1,"first_state":0,"by_elevens":false,"photographed":false}',NULL,1800000000.0);
COMMIT;
PRAGMA user_version = 1;
