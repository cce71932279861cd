# Fireflies: catch them in the jar before they reach the ground.
# Run `tsdev watch`, change anything here, a note in music.asm or a roof in scenery.udg, and save.

CONST jar_row=20, catches_a_scene=5
CONST enter$=CHR$ 13

LET unused=USR @start_music
LET best=0
REPEAT
  BORDER 0: PAPER 0: INK 7: BRIGHT 1: CLS
  LET x=15: LET score=0: LET misses=0
  PRINT AT 0,0; PAPER 1; INK 6;" FIREFLIES"; INK 7;" score 0";TAB 23;"best ";best,
  PRINT AT 1,10; INK 5;"O"; INK 7;" left "; INK 5;"P"; INK 7;" right"
  GO SUB @change_scene

  WHILE misses<3
    LET fly_x=INT (RND*32): LET fly_y=2
    WHILE fly_y<jar_row
      @fall:
      PRINT AT fly_y,fly_x; INK 6;"\{firefly}"
      LET key$=INKEY$: LET new_x=x+2*((key$="p" AND x<29)-(key$="o" AND x>1))
      IF new_x<>x THEN PRINT AT jar_row,x-1;"   ": LET x=new_x
      PRINT AT jar_row,x-1; INK 5;"\{jar}"
      PAUSE 2
      PRINT AT fly_y,fly_x;" ": LET fly_y=fly_y+1
    END WHILE
    IF ABS (fly_x-x)<=2 THEN
      GO SUB @catch
    ELSE
      LET misses=misses+1: POKE @chime_pitch,250: POKE @chime_volume,15
    END IF
  END WHILE

  IF score>best THEN LET best=score
  PRINT AT 9,9; PAPER 2;"  GAME  OVER  ";AT 11,9; PAPER 0;" press  ENTER "
  REPEAT UNTIL INKEY$=enter$
END REPEAT

@catch:
LET score=score+1: PRINT AT 0,17; PAPER 1;score
POKE @chime_pitch,53: POKE @chime_volume,15
@change_scene:
LET scene=INT (score/catches_a_scene)
POKE @scene,scene-2*INT (scene/2): LET unused=USR @draw_scenery
RETURN
